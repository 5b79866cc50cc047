#include "evlist.hpp"
#include "perfhist/detail/evlist/add_sample.hpp"

using namespace perfhist;
using namespace perfhist::capi;

namespace {

/// Tries the shortcut, if the sample has nothing but ids and figures.
[[gnu::always_inline]] inline bool try_add_by_id(detail::EvlistState& state, detail::EvselRows& rows,
                                                 const ph_sample& given) {
  const bool has_more = given.context != nullptr || (given.depth | given.nr_branches | given.reserved) != 0 ||
                        given.flags > PH_SAMPLE_EXACT;
  return given.stack_id != 0 && !has_more &&
         detail::try_add_by_id(state, rows, InternedId{given.stack_id}, InternedId{given.context_id},
                               weight_of(given), given.time);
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
                  flag_if(self.is_default(), PH_EVSEL_DEFAULT) | flag_if(self.has_spans(), PH_EVSEL_SPANS) |
                  flag_if(self.is_logged(), PH_EVSEL_LOGGED),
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
    detail::EvlistState& state = detail::Access::state(self.evsel);
    detail::EvselRows& rows = detail::Access::rows(self.evsel);
    std::size_t index = 0;
    try {
      for (ph_sample copy; index < nr_samples; ++index, ++self.nr_added) {
        constexpr std::size_t kAhead = 8;
        if (index + 2 * kAhead < nr_samples)
          detail::prefetch_by_id(state, rows, InternedId{given.unchecked(index + 2 * kAhead).stack_id},
                                 InternedId{given.unchecked(index + kAhead).stack_id});
        const ph_sample& sample = given.at(index, copy);
        if (!try_add_by_id(state, rows, sample)) check(self.evsel.add(self.owner.converter.convert(sample)));
      }
    } catch (const Refusal& refusal) {
      refuse(refusal.status.code(), "sample " + std::to_string(index) + ": " + refusal.status.message());
    }
  });
}
