#pragma once
// Sort keys for the rows of `Table::branches`.
#include <string>

#include "perfhist/detail/view/keys/srcline.hpp"
#include "perfhist/detail/view/keys/symbol.hpp"

namespace PERFHIST_NAMESPACE::detail::keys {

/// The words of a `StackKind::branch`.
enum BranchWord : std::size_t { kTo, kFrom, kBranchCycles, kBranchFlags };

/// Makes a branch key that applies the frame key `of` to one end of the branch.
template <const KeyDefinition& of, BranchWord end>
constexpr KeyDefinition at_end(std::string_view name, std::string_view header) {
  return {.key = {name, header, of.key.type, dimension::branches}, .of_row = [](const RowKeyInput& row) {
            row.resolver.resolve(row.branch.ids[end], of.resolution);
            return of.of_frame({row.store.tables(), row.naming}, row.branch.ids[end]);
          }};
}

constexpr KeyDefinition of_branch(std::string_view name, std::string_view header,
                                  KeyValue (*value)(const RowKeyInput&)) {
  return {.key = {name, header, KeyType::text, dimension::branches},
          .order = KeyOrder::descending_number,
          .of_row = value};
}

inline KeyValue flag_value(const RowKeyInput& row, std::uint32_t flag, const char* set, const char* clear) {
  return {.text = row.store.intern((row.branch.word(kBranchFlags) & flag) != 0 ? set : clear)};
}

inline constexpr KeyDefinition dso_from = at_end<dso, kFrom>("dso_from", "Source Shared Object");
inline constexpr KeyDefinition dso_to = at_end<dso, kTo>("dso_to", "Target Shared Object");
inline constexpr KeyDefinition symbol_from = at_end<symbol, kFrom>("symbol_from", "Source Symbol");
inline constexpr KeyDefinition symbol_to = at_end<symbol, kTo>("symbol_to", "Target Symbol");
inline constexpr KeyDefinition addr_from = at_end<symoff, kFrom>("addr_from", "Source Address");
inline constexpr KeyDefinition addr_to = at_end<symoff, kTo>("addr_to", "Target Address");
inline constexpr KeyDefinition srcline_from = at_end<srcline, kFrom>("srcline_from", "From Source:Line");
inline constexpr KeyDefinition srcline_to = at_end<srcline, kTo>("srcline_to", "To Source:Line");

inline constexpr KeyDefinition mispredict =
    of_branch("mispredict", "Branch Mispredicted", [](const RowKeyInput& row) {
      return flag_value(row, Branch::kMispredicted, "Y",
                        (row.branch.word(kBranchFlags) & Branch::kPredicted) != 0 ? "N" : "N/A");
    });

inline constexpr KeyDefinition in_tx =
    of_branch("in_tx", "Branch in transaction",
              [](const RowKeyInput& row) { return flag_value(row, Branch::kInTransaction, "T", "."); });

inline constexpr KeyDefinition abort = of_branch("abort", "Transaction abort", [](const RowKeyInput& row) {
  return flag_value(row, Branch::kAbort, "A", ".");
});

inline constexpr KeyDefinition cycles = of_branch("cycles", "Basic Block Cycles", [](const RowKeyInput& row) {
  const std::uint32_t count = row.branch.word(kBranchCycles);
  return KeyValue{.number = count,
                  .text = row.store.intern(count != 0 ? std::to_string(count) : "-"),
                  .unknown = count == 0};
});

}  // namespace PERFHIST_NAMESPACE::detail::keys
