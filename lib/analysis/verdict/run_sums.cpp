#include "analysis/verdict/run_sums.hpp"

#include <algorithm>

#include "perfhist/decay.hpp"
#include "perfhist/detail/port/evlist_copy.hpp"
#include "perfhist/detail/port/merge_events.hpp"

namespace PERFHIST_NAMESPACE::analysis {

void RunSums::add(const Evlist& run) {
  evsels_.reserve(evsels_.size() + 1);
  const std::size_t first = runs_.nr_evsels();
  must(detail::merge_events(
      runs_, run, [&](const Evsel& event) { return &runs_.add_evsel(event.name(), event.unit()); }));
  evsels_.emplace_back(first, runs_.nr_evsels());
  lost_samples_ += run.lost_samples();
}

Events RunSums::sum(std::span<const std::size_t> runs, const std::set<std::string, std::less<>>& names,
                    const std::string& unit) {
  reset(sum_);
  sum_.add_lost_samples(lost_samples_ - sum_.lost_samples());
  Events events;
  for (const std::string& name : names) {
    const Events known = detail::evsels_of(sum_);
    const auto found = std::ranges::find_if(
        known, [&](const Evsel* each) { return each->name() == name && each->unit() == unit; });
    events.push_back(found != known.end() ? *found : &sum_.add_evsel(name, unit));
  }
  for (const std::size_t run : runs) {
    must(detail::merge_events(sum_, runs_, [&](const Evsel& event) {
      const auto found = std::ranges::find(events, event.name(), &Evsel::name);
      const bool is_of_run = event.index() >= evsels_[run].first && event.index() < evsels_[run].second;
      return is_of_run && found != events.end() ? *found : nullptr;
    }));
  }
  return events;
}

}  // namespace PERFHIST_NAMESPACE::analysis
