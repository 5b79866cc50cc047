#pragma once
#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "perfhist/detail/base/compiled.hpp"
#include "perfhist/detail/ingest/sample_interner.hpp"

namespace PERFHIST_NAMESPACE::detail {

[[gnu::noinline]] PERFHIST_FUNCTION ContextId SampleInterner::intern_other_context(const Context& context,
                                                                                   std::uint64_t time,
                                                                                   bool is_debit) {
  ContextRecord record{time,        kEmptyString, context.pid,  context.tid,
                       context.cpu, kNoLabels,    context.mode, is_debit};
  if (retention_.keeps(dimension::comm)) {
    const bool same_comm = store_.tables().strings[last_record_.comm] == context.comm;
    record.comm = same_comm ? last_record_.comm : store_.intern(context.comm);
  }
  if (retention_.keeps(dimension::labels) && !context.labels.empty())
    record.labels = intern_labels(context.labels);
  return intern_record(record);
}

PERFHIST_FUNCTION ContextId SampleInterner::moved_to_time(ContextId id, std::uint64_t time) {
  ContextRecord record = store_.tables().contexts[id];
  record.time = time;
  return intern_record(record);
}

PERFHIST_FUNCTION Stack SampleInterner::locate_stack(const Sample& sample, std::int32_t pid, Mode mode) {
  const auto [user, kernel] = maps_.of(sample, pid);
  const bool wants_chain = retention_.keeps(dimension::callchain);

  // The first slot is for a leaf that the chain does not start with.
  ids_.resize(std::max(ids_.size(), 2 + sample.depth()));
  LocationId* const chain = ids_.data() + 1;
  std::size_t depth = 0;
  bool whole = wants_chain;
  if (wants_chain || !sample.ip) {
    AddressSpace space(sample.ip ? Mode::user : mode, user, kernel);
    for (std::span<const std::uint64_t> rest = sample.addresses; !rest.empty();) {
      if (rest[0] < kFirstMarker) {
        // The first address of each mode is where the code was interrupted. Its callers follow.
        if (!wants_chain) {
          chain[depth++] = locator_.locate(store_, space, rest[0]);
          break;
        }
        // It varies most, so it is located last, once its slot has been fetched.
        locator_.prefetch(space, rest[0]);
        const bool has_call_sites =
            sample.has_call_sites || (sample.internal.has_user_call_sites && space.mode == Mode::user);
        const std::size_t count = locator_.locate(store_, has_call_sites ? space : space.of_returns(),
                                                  rest.subspan(1), kFirstMarker, chain + depth + 1);
        chain[depth] = locator_.locate(store_, space, rest[0]);
        depth += 1 + count;
        rest = rest.subspan(1 + count);
      } else if (const std::optional<Mode> marked = mode_of_marker(rest[0])) {
        space = AddressSpace(*marked, user, kernel);
        rest = rest.subspan(1);
      } else {
        whole &= rest[0] == kDeferredMarker;  // As in perf, an unknown marker drops the chain.
        break;
      }
    }
    for (const Frame& frame : sample.frames) {
      const bool is_return =
          !sample.has_call_sites && &frame != sample.frames.data() && (&frame)[-1].mode == frame.mode;
      if (frame.function.empty() && frame.dso.empty()) {
        const AddressSpace own(frame.mode, user, kernel);
        chain[depth++] = locator_.locate(store_, is_return ? own.of_returns() : own, frame.address);
      } else {
        chain[depth++] = intern_frame(frame, is_return);
      }
      if (!wants_chain) break;
    }
  }

  for (const LocationId location : sample.internal.chain) {
    chain[depth++] = location;
    if (!wants_chain) break;
  }

  if (sample.internal.leaf != kNoId) {
    ids_[0] = sample.internal.leaf;
  } else if (sample.ip) {
    ids_[0] = locator_.locate(store_, AddressSpace(mode, user, kernel), *sample.ip);
  } else {
    // All samples with no stack share one location, whatever their mode.
    ids_[0] = depth > 0 ? chain[0] : store_.intern(Location(kUnknownDso, 0, Mode::user));
  }
  if (!whole) depth = 0;
  if (depth > 0 && chain[0] == ids_[0]) return {StackKind::chain, {chain, depth}};
  return {StackKind::leaf_and_chain, {ids_.data(), depth + 1}};
}

PERFHIST_FUNCTION LocationId SampleInterner::intern_frame(const Frame& frame, DsoId dso,
                                                          std::uint64_t symbol_start, bool has_own_file,
                                                          std::uint32_t start_line) {
  const SourceId named = frame.function.empty()
                             ? kNoSource
                             : store_.intern(Source{.start = symbol_start,
                                                    .function = store_.intern(frame.function),
                                                    .file = store_.intern(frame.file),
                                                    .line = frame.line,
                                                    .start_line = start_line,
                                                    .inlined = frame.inlined,
                                                    .has_own_file = has_own_file && !frame.file.empty()});
  return store_.intern(Location(dso, frame.address, frame.mode, named));
}

PERFHIST_FUNCTION DsoId SampleInterner::intern_dso(std::string_view path) {
  if (path.empty() || path == "[unknown]") return kUnknownDso;
  const std::size_t hash = hash_text(path);
  DsoId id = dsos_by_path_.find(hash, [&](DsoId known) {
    const Dso& dso = *store_.tables().dsos[known].dso;
    return dso.identity.is_deleted ? path.ends_with(kDeletedMark) && dso.path == without_deleted_mark(path)
                                   : dso.path == path;
  });
  if (id != kNoId) return id;
  id = store_.intern(SharedDso(dso_at_path(path)));
  if (id != kNoId) dsos_by_path_.add(hash, [&] { return id; });
  return id;
}

PERFHIST_FUNCTION void SampleInterner::forget_ids() {
  locator_.forget();
  dsos_by_path_ = {};
  last_record_ = {};
  last_context_ = kNoId;
  last_is_plain_ = false;
}

PERFHIST_FUNCTION ContextId SampleInterner::intern_record(const ContextRecord& whole) {
  const ContextRecord record = retention_.kept_of(whole);
  if (last_context_ == kNoId || record != last_record_) {
    const ContextId id = store_.intern(record);
    if (id == kNoId) return kNoId;
    last_context_ = id;
    last_record_ = record;
    last_is_plain_ =
        !retention_.keeps(dimension::time) && record == retention_.kept_of({.pid = 0, .tid = 0, .cpu = 0});
  }
  store_.see(last_context_, whole.time);
  return last_context_;
}

[[gnu::noinline, gnu::flatten]] PERFHIST_FUNCTION LocationId SampleInterner::intern_frame(const Frame& frame,
                                                                                          bool is_return) {
  if (frame.function.empty())
    return store_.intern(Location(intern_dso(frame.dso), frame.address, frame.mode, kNoSource, is_return));
  // A named frame takes five look-ups in the store, and one in the cache.
  Fingerprinter print(repeats_.keys);
  add_frame(print, frame);
  LocationId location = repeats_.frames.find(print.result());
  if (location != kNoId) return location;
  const std::uint32_t nr_known = store_.tables().locations.size();
  location = intern_frame(frame, intern_dso(frame.dso), 0, true);
  if (location != kNoId) repeats_.frames.remember(print.result(), location, to_index(location) >= nr_known);
  return location;
}

[[gnu::noinline]] PERFHIST_FUNCTION LabelSetId SampleInterner::intern_labels(std::span<const Label> labels) {
  label_ids_.clear();
  for (const Label& label : labels) label_ids_.push_back(store_.intern(label));
  return store_.intern_label_set(label_ids_);
}

}  // namespace PERFHIST_NAMESPACE::detail
