#pragma once
#include <span>
#include <string>
#include <string_view>

#include "perfhist/evsel.hpp"
#include "perfhist/view.hpp"
#include "write/base/analysis.hpp"

namespace PERFHIST_NAMESPACE::write {

/// The whole name of the one sampled function that a user means by `wanted`, which may lack its qualifiers
/// and arguments, or be a short name. Throws if there is none or several, and then lists the candidates.
std::string function_meant_by(std::string_view wanted, std::span<Evsel* const> events,
                              const ViewOptions& view);

}  // namespace PERFHIST_NAMESPACE::write
