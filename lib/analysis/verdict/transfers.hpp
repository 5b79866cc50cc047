// Tells time that only moved between functions from time that was added.
#pragma once
#include <span>
#include <vector>

#include "analysis/verdict/run_table.hpp"
#include "analysis/verdict/t_test.hpp"

namespace PERFHIST_NAMESPACE::analysis {

/// Time that went from one function to another, by a rename or by a change of inlining.
struct Transfer {
  std::size_t from, to;
  double period;
  bool is_certain = true;  ///< If not, only the sizes fit, and there is no debug information to ask.
};

/// Greedily matches losses with gains. `tests` are by function, with drift taken out. The table's paths are
/// as recorded, so those of the new build are divided by `drift`.
std::vector<Transfer> find_transfers(const RunTable& table, std::span<const TTest> tests, double drift);

}  // namespace PERFHIST_NAMESPACE::analysis
