#pragma once
#include <string>
#include <vector>

#include "objects/base/symbol_table.hpp"
#include "perfhist/status.hpp"

namespace PERFHIST_NAMESPACE::objects {

struct JitMap {
  SymbolTable table;
  std::size_t first_bad_line = 0;  ///< 0 if there is none.
};

/// Reads a `/tmp/perf-PID.map`. A running JIT may be in the middle of a line, so bad lines are only left out.
Result<JitMap> read_jit_map(const std::string& path);

}  // namespace PERFHIST_NAMESPACE::objects
