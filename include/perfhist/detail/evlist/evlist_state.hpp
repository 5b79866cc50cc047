#pragma once
#include <memory>
#include <utility>

#include "perfhist/detail/evlist/pins.hpp"
#include "perfhist/detail/evlist/resolver.hpp"
#include "perfhist/detail/evlist/thread_names.hpp"
#include "perfhist/detail/evlist/topology.hpp"
#include "perfhist/detail/evlist/warnings.hpp"
#include "perfhist/detail/ingest/branch_rows.hpp"
#include "perfhist/detail/ingest/row_writer.hpp"
#include "perfhist/detail/ingest/sample_batch.hpp"
#include "perfhist/detail/ingest/sample_interner.hpp"
#include "perfhist/detail/store/store.hpp"
#include "perfhist/profile_info.hpp"

namespace PERFHIST_NAMESPACE::detail {

/// What its recordings say that their samples lack, since the last reset.
struct SamplingGaps {
  std::uint64_t throttles = 0, lost_records = 0;
  std::uint64_t lost_before_reset = 0;  ///< Of the evlist's lost samples.
  bool is_truncated = false;            ///< One of them ended early.

  void include(const SamplingGaps& other) {
    throttles += other.throttles;
    lost_records += other.lost_records;
    lost_before_reset += other.lost_before_reset;
    is_truncated |= other.is_truncated;
  }
};

/// What the evsels of one evlist share. Its parts refer to each other, so it never moves.
struct EvlistState {
  EvlistState(const EvlistOptions& options, std::unique_ptr<Symbolizer> symbolizer)
      : retention(options),
        writer(store, retention, options),
        warnings(options.audience),
        repeats(options.max_bytes),
        interner(store, retention, repeats, options.max_bytes),
        resolver(store, warnings, std::move(symbolizer)),
        max_threads(options.max_threads) {
    stack_batch.reserve_for_stacks();
  }
  EvlistState(const EvlistState&) = delete;
  EvlistState& operator=(const EvlistState&) = delete;

  /// Of what the budget does not measure by itself.
  std::size_t other_bytes() const { return repeats.bytes() + interner.bytes() + pins.bytes(); }
  void count_other_bytes() { writer.budget().set_other_bytes(other_bytes()); }

  Retention retention;
  Store store;
  RowWriter writer;
  Warnings warnings;
  Repeats repeats;
  SampleInterner interner;
  SampleBatch stack_batch{store, interner, writer, retention};  ///< For the new stacks of a host.
  BranchRows branch_rows{store, writer, interner, retention};
  Resolver resolver;
  std::uint32_t max_threads;
  Pins pins;
  ProfileInfo info;
  SamplingGaps gaps;
  ThreadNames thread_names;
  Topology topology;
  std::shared_ptr<void> unwinder;        ///< For the copies of stacks that a host gives, once it has.
  std::vector<RowId> reserved_rows;      ///< A buffer for a sample of several events.
  std::vector<LocationId> pinned_chain;  ///< A buffer for a sample that has ids of frames.
  bool has_read_a_profile = false;       ///< Its unmapped samples are past mending, so they cause no warning.
};

}  // namespace PERFHIST_NAMESPACE::detail
