// The command shares the library's settings, handles and text formatting. Its reports come from
// ph_evlist__write().
#pragma once
#include "report/base/handles.hpp"

namespace cli {

using namespace perfhist::report;

}  // namespace cli
