#include "analysis/verdict/comparable.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "analysis/base/pairing.hpp"
#include "perfhist/detail/base/units.hpp"
#include "perfhist/detail/evlist/evlist_state.hpp"

namespace PERFHIST_NAMESPACE::analysis {

bool samples_only_user_code(const Evsel& event) {
  const std::string_view name = event.name(), modifiers = name.substr(name.find_last_of(":/") + 1);
  return detail::Access::rows(event).traits.is_user_only ||
         (modifiers.size() < name.size() && modifiers.find('u') != name.npos &&
          modifiers.find_first_not_of("uhGHpPISDWeb") == name.npos);
}

bool is_cpu_time(std::string_view name) {
  name = without_modifiers(name);
  return name == "cycles" || name == "cpu-clock" || name == "task-clock" || name == "cpu";
}

bool is_unsound(const Evlist& run) {
  constexpr double kMostLost = 0.01;
  const detail::SamplingGaps& gaps = detail::Access::state(run).gaps;
  double count = 0;
  for (std::size_t index = 0; index < run.nr_evsels(); ++index)
    count += static_cast<double>(run.evsel(index).total().count);
  const std::uint64_t lost = std::max(run.lost_samples() - gaps.lost_before_reset, gaps.lost_records);
  return gaps.throttles != 0 || static_cast<double>(lost) > kMostLost * std::abs(count);
}

std::string common_unit_of(std::span<const Counted> events) {
  const Counted* finest = events.data();
  for (const Counted& event : events) {
    // Folded text does not say what its numbers are, and the period of another event is seldom 1.
    const bool is_other_count = (event.name == "samples") != (finest->name == "samples") && !event.is_chosen;
    if (!detail::finer_unit(event.unit, finest->unit) || is_other_count) {
      throw Failure(
          ErrorCode::invalid,
          fmt::format("'{}' of {} is in {} and '{}' of {} in {}, which cannot be compared; give all "
                      "runs in one format",
                      finest->name, finest->run, finest->unit, event.name, event.run, event.unit));
    }
    if (detail::unit_ratio(finest->unit, event.unit) > 1) finest = &event;
  }
  const auto user = std::ranges::find_if(events, &Counted::is_user_only);
  const auto whole = std::ranges::find_if(
      events, [](const Counted& event) { return event.has_kernel && !event.is_user_only; });
  if (user != events.end() && whole != events.end()) {
    throw Failure(ErrorCode::invalid,
                  fmt::format("{} has only user code and {} the kernel too, so they cannot be "
                              "compared; record all runs alike",
                              user->run, whole->run));
  }
  return finest->unit;
}

}  // namespace PERFHIST_NAMESPACE::analysis
