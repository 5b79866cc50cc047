#pragma once
#include "report/base/output.hpp"
#include "report/verdict/verdict.hpp"

namespace PERFHIST_NAMESPACE::report {

void print_verdict_json(Output& out, const Verdict& verdict);

}  // namespace PERFHIST_NAMESPACE::report
