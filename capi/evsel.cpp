#include "evlist.hpp"

using namespace perfhist;
using namespace perfhist::capi;

namespace {

/// Tries the short way, if the sample is nothing but ids and figures.
[[gnu::always_inline]] inline bool add_again(Evsel& evsel, const ph_sample& given) {
  const bool has_more = given.context != nullptr || (given.depth | given.nr_branches | given.reserved) != 0 ||
                        given.flags > PH_SAMPLE_EXACT;
  return given.stack_id != 0 && !has_more &&
         detail::Access::add_again(evsel, given.stack_id, given.context_id, weight_of(given), given.time);
}

}  // namespace

int ph_evsel__info(const ph_evsel* evsel, ph_evsel_info* info) {
  return guard([&] {
    const Evsel& self = required(evsel, "evsel").evsel;
    output(
        info, "info",
        {.name = self.name().c_str(),
         .unit = self.unit().c_str(),
         .count = self.total().count,
         .period = self.total().period,
         .nr_rows = self.nr_rows(),
         .flags = flag_if(self.has_callchains(), PH_EVSEL_CALLCHAINS) |
                  flag_if(self.has_branches(), PH_EVSEL_BRANCHES) |
                  flag_if(self.has_cycles(), PH_EVSEL_CYCLES) | flag_if(self.is_unwound(), PH_EVSEL_UNWOUND) |
                  flag_if(self.is_default(), PH_EVSEL_DEFAULT),
         .scale = static_cast<std::uint32_t>(self.scale()),
         .group = self.group().name.c_str(),
         .group_leader = self.group().leader,
         .nr_added = evsel->nr_added});
  });
}

int ph_evsel__add_samples(ph_evsel* evsel, const ph_sample* samples, size_t nr_samples, size_t stride) {
  return guard([&] {
    ph_evsel& self = required(evsel, "evsel");
    const InputArray given(samples, nr_samples, stride, "samples");
    std::size_t index = 0;
    try {
      for (ph_sample copy; index < nr_samples; ++index, ++self.nr_added) {
        constexpr std::size_t kAhead = 8;
        if (index + 2 * kAhead < nr_samples)
          detail::Access::prefetch(self.evsel, given.unchecked(index + 2 * kAhead).stack_id,
                                   given.unchecked(index + kAhead).stack_id);
        const ph_sample& sample = given.at(index, copy);
        if (!add_again(self.evsel, sample)) check(self.evsel.add(self.owner.converter.convert(sample)));
      }
    } catch (const Refusal& refusal) {
      refuse(refusal.status.code(), "sample " + std::to_string(index) + ": " + refusal.status.message());
    }
  });
}
