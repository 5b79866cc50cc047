#pragma once
#include "analysis/verdict/t_test.hpp"

namespace PERFHIST_NAMESPACE::analysis {

/// Time that went from one function to another, by a rename or by a change of inlining.
struct Flow {
  std::size_t from, to;
  double period;
};

/// `tests` are by function, at the base's pace. The table's paths are as recorded, `pace` times that.
std::vector<Flow> find_flows(const RunTable& table, std::span<const TTest> tests, double pace);

}  // namespace PERFHIST_NAMESPACE::analysis
