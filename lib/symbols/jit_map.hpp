#pragma once
#include <string>
#include <vector>

#include "perfhist/status.hpp"
#include "symbols/symbol_table.hpp"

namespace perfhist::symbols {

/// Reads a `/tmp/perf-PID.map`. A running JIT may be in the middle of a line, so a bad one is only a warning.
Result<SymbolTable> read_jit_map(const std::string& path, std::vector<std::string>& warnings);

}  // namespace perfhist::symbols
