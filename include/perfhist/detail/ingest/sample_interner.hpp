#pragma once
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "perfhist/detail/ingest/limits.hpp"
#include "perfhist/detail/ingest/locator.hpp"
#include "perfhist/detail/ingest/machine_maps.hpp"
#include "perfhist/detail/ingest/repeats.hpp"
#include "perfhist/detail/store/retention.hpp"
#include "perfhist/detail/store/store.hpp"
#include "perfhist/sample.hpp"
#include "perfhist/status.hpp"

namespace PERFHIST_NAMESPACE::detail {

/// Addresses from here up are the kernel's PERF_CONTEXT_* markers, not frames.
inline constexpr std::uint64_t kFirstMarker = 0 - std::uint64_t{4095};

/// The user frames were deferred and never came. What follows is a cookie.
inline constexpr std::uint64_t kDeferredMarker = 0 - std::uint64_t{640};

inline std::optional<Mode> mode_of_marker(std::uint64_t marker) {
  switch (0 - marker) {
    case 32: return Mode::hypervisor;
    case 128: return Mode::kernel;
    case 512: return Mode::user;
    default: return std::nullopt;
  }
}

/// Turns a checked sample into ids, keeping only the dimensions that the options ask for.
class SampleInterner {
 public:
  SampleInterner(Store& store, const Retention& retention, Repeats& repeats, std::uint64_t max_bytes)
      : store_(store), retention_(retention), repeats_(repeats), locator_(max_bytes) {}

  MachineMaps& maps() { return maps_; }

  [[gnu::always_inline]] ContextId intern_context(const Context& context, std::uint64_t time,
                                                  bool is_debit = false) {
    if (!is_the_last(context, is_debit)) return intern_other_context(context, time, is_debit);
    store_.see(last_context_, time);
    return last_context_;
  }

  /// The same for the default context.
  [[gnu::always_inline]] ContextId plain_context(std::uint64_t time) {
    if (!last_is_plain_) return intern_other_context({}, time, false);
    store_.see(last_context_, time);
    return last_context_;
  }

  /// The context of a sample at `time` that gives the interned context `id`. They differ if time is kept.
  [[gnu::always_inline]] ContextId context_at(ContextId id, std::uint64_t time) {
    if (retention_.keeps(dimension::time)) return moved_to_time(id, time);
    store_.see(id, time);
    return id;
  }

  /// `pid` and `mode` stand for those of the sample's context.
  StackId intern_stack(const Sample& sample, std::int32_t pid, Mode mode) {
    return store_.intern(locate_stack(sample, pid, mode));
  }

  /// The stack as locations, not yet interned. The result lasts until the next call.
  Stack locate_stack(const Sample& sample, std::int32_t pid, Mode mode);

  LocationId locate(const AddressSpace& space, std::uint64_t address) {
    return locator_.locate(store_, space, address);
  }

  void prefetch(const AddressSpace& space, std::uint64_t address) { locator_.prefetch(space, address); }
  void prefetch_location(const AddressSpace& space, std::uint64_t address) {
    locator_.prefetch_location(store_, space, address);
  }

  /// A frame of `dso`. If it has a name, `symbol_start` tells its function from others of that name, and with
  /// `has_own_file` so does its file.
  LocationId intern_frame(const Frame& frame, DsoId dso, std::uint64_t symbol_start, bool has_own_file,
                          std::uint32_t start_line = 0);

  /// A frame that needs no maps, as it has a function or an object.
  LocationId intern_frame(const Frame& frame, bool is_return);

  /// The object of a frame that names it by path alone.
  DsoId intern_dso(std::string_view path);

  /// Call it when the store has been replaced.
  void forget_ids();

  std::size_t bytes() const { return locator_.bytes() + ids_.capacity() * sizeof(LocationId); }

 private:
  /// May say no of the same context. It reads the members in place: to build a record and compare that stalls
  /// the CPU, which must load in one piece what it has just stored in several.
  [[gnu::always_inline]] bool is_the_last(const Context& context, bool is_debit) const {
    const ContextRecord& last = last_record_;
    return last_context_ != kNoId && !retention_.keeps(dimension::time) && context.labels.empty() &&
           last.labels == kNoLabels && last.pid == context.pid && last.tid == context.tid &&
           last.cpu == context.cpu && last.mode == context.mode && last.is_debit == is_debit &&
           !last.is_overflow && store_.tables().strings[last.comm] == context.comm;
  }

  ContextId intern_other_context(const Context& context, std::uint64_t time, bool is_debit);
  ContextId moved_to_time(ContextId id, std::uint64_t time);
  ContextId intern_record(const ContextRecord& whole);

  LabelSetId intern_labels(std::span<const Label> labels);

  Store& store_;
  Retention retention_;
  Repeats& repeats_;
  MachineMaps maps_;
  Locator locator_;
  IdIndex<DsoId> dsos_by_path_;
  ContextRecord last_record_;  // Samples come in runs of one context.
  ContextId last_context_ = kNoId;
  bool last_is_plain_ = false;
  std::vector<LocationId> ids_;
  std::vector<LabelId> label_ids_;
};

}  // namespace PERFHIST_NAMESPACE::detail

#ifndef PERFHIST_COMPILED
#include "perfhist/detail/ingest/sample_interner.ipp"
#endif
