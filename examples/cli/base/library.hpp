// The command shares the library's settings, handles and text formatting. Its reports come from
// ph_evlist__write().
#pragma once
#include <algorithm>
#include <string>
#include <vector>

#include "report/base/handles.hpp"

namespace cli {

using namespace perfhist::report;

/// A list as the C ABI takes it. It points into `texts`.
inline std::vector<const char*> null_terminated(const std::vector<std::string>& texts) {
  std::vector<const char*> list(texts.size() + 1);
  std::ranges::transform(texts, list.begin(), [](const std::string& text) { return text.c_str(); });
  return list;
}

}  // namespace cli
