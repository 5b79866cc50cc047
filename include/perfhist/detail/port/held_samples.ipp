#pragma once
#include <algorithm>
#include <cstddef>

#include "perfhist/detail/base/compiled.hpp"
#include "perfhist/detail/port/held_samples.hpp"

namespace PERFHIST_NAMESPACE::detail {

PERFHIST_FUNCTION Status HeldSamples::hold(Evsel& evsel, const Sample& sample) {
  InternedSample interned;
  PERFHIST_TRY(intern_sample(Access::state(waiting_), sample, Access::rows(evsel).traits, interned));
  samples_.push_back({interned, evsel.index()});
  return {};
}

PERFHIST_FUNCTION void HeldSamples::settle() {
  std::sort(samples_.begin(), samples_.end(),
            [](const Held& a, const Held& b) { return a.sample.time < b.sample.time; });
  EvselMatcher evsels(target_);
  for (std::size_t index = 0; index < waiting_.nr_evsels(); ++index)
    events_.push_back(&Access::rows(evsels.match(waiting_.evsel(index))));
  state_.warnings.add_all(Access::state(waiting_).warnings);
  state_.writer.add_losses_of(Access::state(waiting_).writer);
  state_.gaps.include(Access::state(waiting_).gaps);
}

}  // namespace PERFHIST_NAMESPACE::detail
