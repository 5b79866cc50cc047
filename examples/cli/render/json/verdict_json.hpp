#pragma once
#include "base/output.hpp"
#include "model/verdict.hpp"

namespace cli {

void print_verdict_json(Output& out, const Verdict& verdict);

}  // namespace cli
