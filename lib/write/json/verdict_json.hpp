#pragma once
#include "analysis/verdict/verdict.hpp"
#include "write/base/output.hpp"

namespace PERFHIST_NAMESPACE::write {

void print_verdict_json(Output& out, const Verdict& verdict);

}  // namespace PERFHIST_NAMESPACE::write
