#pragma once
#include <string_view>

#include "perfhist/evlist.hpp"

namespace PERFHIST_NAMESPACE::read {

/// Adds the spans of Chrome's trace-event JSON. `source` names it in warnings. Throws `ReadError`.
void read_trace_events(Evlist& evlist, std::string_view text, const std::string& source);

}  // namespace PERFHIST_NAMESPACE::read
