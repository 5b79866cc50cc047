#pragma once
#include "analysis/base/profile.hpp"
#include "perfhist/requests.hpp"
#include "write/base/analysis.hpp"
#include "write/base/output.hpp"

namespace PERFHIST_NAMESPACE::write {

void print_requests_json(Output& out, const Requests& requests, const ShownProfile& profile,
                         std::size_t max_groups);

}  // namespace PERFHIST_NAMESPACE::write
