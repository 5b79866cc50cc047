#pragma once
#include <cstdint>
#include <vector>

#include "perfhist/detail/ingest/loop_remover.hpp"
#include "perfhist/detail/ingest/row_writer.hpp"
#include "perfhist/detail/ingest/sample_interner.hpp"

namespace PERFHIST_NAMESPACE::detail {

/// Turns a sample's branch stack into rows of the branch tables that the evlist keeps. Only `reserve` can
/// fail, so a sample is added whole or not at all.
class BranchRows {
 public:
  BranchRows(Store& store, RowWriter& writer, SampleInterner& interner, const Retention& retention)
      : store_(store), writer_(writer), interner_(interner), retention_(retention) {}

  /// `row` is the sample's reserved row. Returns false if a total could overflow.
  [[nodiscard]] bool reserve(EvselRows& event, const Sample& sample, std::int32_t pid, const RowRecord& row);

  /// Adds to the rows of the last `reserve`.
  void add(EvselRows& event);

 private:
  struct Addition {
    Table table;
    RowId row;
    Weight weight;
  };

  void prepare_branches(const AddressSpace& space, const auto& add);

  /// A branch's cycles are those of the block from the older branch's target to its own source.
  void prepare_blocks(const AddressSpace& space, bool knows_starts, const auto& add);
  Stack history_of(const AddressSpace& space, const RowRecord& row);

  Store& store_;
  RowWriter& writer_;
  SampleInterner& interner_;
  const Retention& retention_;
  LoopRemover loops_;
  std::vector<Branch> branches_;
  std::vector<Addition> additions_;
  std::vector<double> history_sums_;
  std::vector<LocationId> words_;
  std::int64_t count_ = 0;
  bool saw_cycles_ = false;
};

}  // namespace PERFHIST_NAMESPACE::detail

#ifndef PERFHIST_COMPILED
#include "perfhist/detail/ingest/branch_rows.ipp"
#endif
