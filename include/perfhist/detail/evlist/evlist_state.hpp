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
#include "perfhist/detail/ingest/sample_interner.hpp"
#include "perfhist/detail/store/store.hpp"
#include "perfhist/profile_info.hpp"

namespace PERFHIST_NAMESPACE::detail {

/// What its recordings say that their samples lack, since the last reset.
struct SamplingGaps {
  std::uint64_t throttles = 0, lost_records = 0;
  std::uint64_t lost_before_reset = 0;  ///< Of the evlist's lost samples.

  void include(const SamplingGaps& other) {
    throttles += other.throttles;
    lost_records += other.lost_records;
    lost_before_reset += other.lost_before_reset;
  }
};

/// What the evsels of one evlist share. Its parts refer to each other, so it never moves.
struct EvlistState {
  EvlistState(const EvlistOptions& options, std::unique_ptr<Symbolizer> symbolizer)
      : retention(options),
        writer(store, retention, options),
        warnings(options.audience),
        interner(store, retention, options.max_bytes),
        resolver(store, warnings, std::move(symbolizer)),
        max_threads(options.max_threads) {}
  EvlistState(const EvlistState&) = delete;
  EvlistState& operator=(const EvlistState&) = delete;

  Retention retention;
  Store store;
  RowWriter writer;
  Warnings warnings;
  SampleInterner interner;
  BranchRows branch_rows{store, writer, interner, retention};
  Resolver resolver;
  std::uint32_t max_threads;
  Pins pins;
  ProfileInfo info;
  SamplingGaps gaps;
  ThreadNames thread_names;
  Topology topology;
  std::shared_ptr<void> unwinder;    ///< For the copies of stacks that a host gives, once it has.
  std::vector<RowId> reserved_rows;  ///< A buffer for a sample of several events.
  bool has_read_a_profile = false;   ///< Its unmapped samples are past mending, so they cause no warning.
};

}  // namespace PERFHIST_NAMESPACE::detail
