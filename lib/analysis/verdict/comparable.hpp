// Whether the figures of two runs mean the same.
#pragma once
#include <span>
#include <string>

#include "perfhist/evlist.hpp"

namespace PERFHIST_NAMESPACE::analysis {

/// What one event of a run has counted.
struct Counted {
  std::string run, name, unit;
  bool is_chosen = false;  ///< By the user.
  bool is_user_only = false, has_kernel = false;
};

bool samples_only_user_code(const Evsel& event);
/// Whether an event of this name stands for CPU time.
bool is_cpu_time(std::string_view name);
/// Whether its samples miss so much that it would pass for a faster run: it was throttled, or lost many.
bool is_unsound(const Evlist& run);

/// Returns the finest of their units. Throws if they cannot be compared.
std::string common_unit_of(std::span<const Counted> events);

}  // namespace PERFHIST_NAMESPACE::analysis
