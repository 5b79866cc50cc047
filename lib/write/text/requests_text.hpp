#pragma once
#include "perfhist/requests.hpp"
#include "write/base/output.hpp"

namespace PERFHIST_NAMESPACE::write {

/// A table of the first `max_groups` names, and then what the slow ones of each do.
void print_requests(Output& out, const Requests& requests, const RequestsOptions& options,
                    std::size_t max_groups, bool has_header);

}  // namespace PERFHIST_NAMESPACE::write
