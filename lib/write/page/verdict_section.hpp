// All that the page takes from a verdict.
#pragma once
#include <cstddef>
#include <string>

#include "analysis/base/function_ids.hpp"
#include "write/page/page.hpp"

namespace PERFHIST_NAMESPACE::write {

/// The section that states the verdict of `compare`. It is readable without the script.
std::string verdict_html(const Verdict& verdict, FunctionIds& ids);

/// The mean total of the base's runs, which all shares are of.
double base_per_run(const Verdict& verdict);

/// What the sum of a side's runs is divided by.
double effective_runs(const Verdict& verdict, std::size_t side);

}  // namespace PERFHIST_NAMESPACE::write
