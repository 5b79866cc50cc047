#pragma once
#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "perfhist/detail/limits.hpp"
#include "perfhist/detail/locator.hpp"
#include "perfhist/detail/maps.hpp"
#include "perfhist/detail/retention.hpp"
#include "perfhist/detail/store.hpp"
#include "perfhist/sample.hpp"
#include "perfhist/status.hpp"

namespace perfhist::detail {

/// Addresses from here up are the kernel's PERF_CONTEXT_* markers, not frames.
inline constexpr std::uint64_t kFirstMarker = 0 - std::uint64_t{4095};

inline std::optional<Mode> mode_of_marker(std::uint64_t marker) {
  switch (0 - marker) {
    case 32: return Mode::hypervisor;
    case 128: return Mode::kernel;
    case 512: return Mode::user;
    default: return std::nullopt;
  }
}

/// Turns a checked sample into ids, keeping only the dimensions that the options ask for.
class Ingest {
 public:
  Ingest(Store& store, const Retention& retention, std::uint64_t max_bytes)
      : store_(store), retention_(retention), locator_(max_bytes) {}

  void add_mapping(const Mapping& mapping) {
    const DsoId dso = store_.intern(SharedDso(dso_of(mapping)));
    Maps& maps = mapping.mode == Mode::kernel ? kernel_maps_ : maps_by_pid_[mapping.pid];
    maps.insert(map_of(mapping, store_.tables().dsos[dso].dso));
  }

  void remove_mappings(std::int32_t pid) {
    maps_by_pid_.erase(pid);
    last_maps_ = nullptr;
  }

  ContextId intern_context(const Context& context, std::uint64_t time, bool is_debit = false) {
    ContextRecord record{time,        kEmptyString, context.pid,  context.tid,
                         context.cpu, kEmptyList,   context.mode, is_debit};
    if (retention_.keeps(dimension::comm)) {
      const bool same_comm = store_.tables().strings[last_record_.comm] == context.comm;
      record.comm = same_comm ? last_record_.comm : store_.intern(context.comm);
    }
    if (retention_.keeps(dimension::labels) && !context.labels.empty())
      record.labels = intern_labels(context.labels);
    return intern_record(record);
  }

  /// The context of a sample that gives none, or `kNone` if the latest sample had another.
  ContextId plain_context() const { return last_is_plain_ ? last_context_ : kNone; }

  /// An interned context, for a sample at `time`.
  ContextId context_at(ContextId id, std::uint64_t time) {
    if (retention_.keeps(dimension::time)) {
      ContextRecord record = store_.tables().contexts[id];
      record.time = time;
      return intern_record(record);
    }
    store_.see(id, time);
    return id;
  }

  /// `pid` and `mode` stand for those of the sample's context.
  ListId intern_stack(const Sample& sample, std::int32_t pid, Mode mode) {
    return store_.intern(locate_stack(sample, pid, mode));
  }

  /// The result lasts until the next call.
  List locate_stack(const Sample& sample, std::int32_t pid, Mode mode) {
    const auto [user, kernel] = maps_for(sample, pid);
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
          const std::size_t count =
              locator_.locate(store_, space, wants_chain ? rest : rest.first(1), kFirstMarker, chain + depth);
          depth += count;
          rest = rest.subspan(wants_chain ? count : rest.size());
        } else if (const std::optional<Mode> marked = mode_of_marker(rest[0])) {
          space = AddressSpace(*marked, user, kernel);
          rest = rest.subspan(1);
        } else {
          whole = false;  // As in perf, a marker that we cannot follow voids the chain, not the sample.
          break;
        }
      }
      for (const Frame& frame : sample.frames) {
        chain[depth++] = intern_frame(frame, user, kernel);
        if (!wants_chain) break;
      }
    }

    for (const LocationId location : sample.internal.chain) {
      chain[depth++] = location;
      if (!wants_chain) break;
    }

    if (sample.internal.leaf != kNone) {
      ids_[0] = sample.internal.leaf;
    } else if (sample.ip) {
      ids_[0] = locator_.locate(store_, AddressSpace(mode, user, kernel), *sample.ip);
    } else {
      // Empty stacks are one place, whatever their mode.
      ids_[0] = depth > 0 ? chain[0] : store_.intern(Location(kUnknownDso, 0, Mode::user));
    }
    if (!whole) depth = 0;
    if (depth > 0 && chain[0] == ids_[0]) return {ListKind::chain, {chain, depth}};
    return {ListKind::leaf_and_chain, {ids_.data(), depth + 1}};
  }

  /// The process's maps, or null, and the kernel's.
  std::pair<const Maps*, const Maps*> maps_for(const Sample& sample, std::int32_t pid) {
    return {sample.internal.maps != nullptr ? sample.internal.maps : maps_of(pid),
            sample.internal.kernel_maps != nullptr ? sample.internal.kernel_maps : &kernel_maps_};
  }

  LocationId locate(const AddressSpace& space, std::uint64_t address) {
    return locator_.locate(store_, space, address);
  }

  void prefetch(const AddressSpace& space, std::uint64_t address) { locator_.prefetch(space, address); }
  void prefetch_location(const AddressSpace& space, std::uint64_t address) {
    locator_.prefetch_location(store_, space, address);
  }

  /// A frame of `dso`. If it has a name, `symbol_start` tells its function from others of that name.
  LocationId intern_frame(const Frame& frame, DsoId dso, std::uint64_t symbol_start) {
    const SourceId named = frame.function.empty()
                               ? kNoSource
                               : store_.intern(Source{symbol_start, store_.intern(frame.function),
                                                      store_.intern(frame.file), frame.line, frame.inlined});
    return store_.intern(Location(dso, frame.address, frame.mode, named));
  }

  /// The object of a frame that names it by path alone.
  DsoId intern_dso(std::string_view path) {
    if (path.empty() || path == "[unknown]") return kUnknownDso;
    const std::size_t hash = hash_text(path);
    DsoId id =
        dsos_by_path_.find(hash, [&](DsoId known) { return store_.tables().dsos[known].dso->path == path; });
    if (id != kNone) return id;
    id = store_.intern(SharedDso(dso_at_path(path)));
    if (id != kNone) dsos_by_path_.add(hash, [&] { return id; });
    return id;
  }

  /// For when the store's ids change.
  void forget_ids() {
    locator_.forget();
    dsos_by_path_ = {};
    last_record_ = {};
    last_context_ = kNone;
  }

  std::size_t bytes() const { return locator_.bytes() + ids_.capacity() * sizeof(LocationId); }

 private:
  ContextId intern_record(const ContextRecord& whole) {
    const ContextRecord record = retention_.kept_of(whole);
    if (last_context_ == kNone || record != last_record_) {
      const ContextId id = store_.intern(record);
      if (id == kNone) return kNone;
      last_context_ = id;
      last_record_ = record;
      last_is_plain_ = record == retention_.kept_of({.pid = 0, .tid = 0, .cpu = 0});
    }
    store_.see(last_context_, whole.time);
    return last_context_;
  }

  const Maps* maps_of(std::int32_t pid) {
    if (last_maps_ != nullptr && last_maps_->first == pid) return &last_maps_->second;
    const auto found = maps_by_pid_.find(pid);
    return found != maps_by_pid_.end() ? &(last_maps_ = &*found)->second : nullptr;
  }

  [[gnu::noinline]] LocationId intern_frame(const Frame& frame, const Maps* user, const Maps* kernel) {
    if (frame.function.empty() && frame.dso.empty()) {
      return locator_.locate(store_, AddressSpace(frame.mode, user, kernel), frame.address);
    }
    return intern_frame(frame, intern_dso(frame.dso), 0);
  }

  [[gnu::noinline]] ListId intern_labels(std::span<const Label> labels) {
    ids_.resize(std::max(ids_.size(), labels.size()));
    auto end = ids_.begin();
    for (const Label& label : labels) {
      const StringId key = store_.intern(label.key);
      const StringId text = label.text ? store_.intern(*label.text) : kNone;
      if (label.text && text == kNone) return kNone;
      *end++ = store_.intern(LabelRecord{key, text, label.text ? 0 : label.number});
    }
    std::sort(ids_.begin(), end);
    return store_.intern(List{ListKind::labels, {ids_.begin(), std::unique(ids_.begin(), end)}});
  }

  Store& store_;
  Retention retention_;
  std::unordered_map<std::int32_t, Maps> maps_by_pid_;
  const std::pair<const std::int32_t, Maps>* last_maps_ = nullptr;
  Maps kernel_maps_;
  Locator locator_;
  IdIndex dsos_by_path_;
  ContextRecord last_record_;  // Samples come in runs of one context.
  ContextId last_context_ = kNone;
  bool last_is_plain_ = false;
  std::vector<std::uint32_t> ids_;
};

}  // namespace perfhist::detail
