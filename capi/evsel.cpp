#include <absl/cleanup/cleanup.h>

#include "evlist.hpp"
#include "perfhist/detail/evlist/sample_adder.hpp"

using namespace perfhist;
using namespace perfhist::capi;

namespace {

/// A host's array, as a source for `SampleAdder`. Whatever is unusual or wrong is left to the converter.
class GivenSamples {
 public:
  GivenSamples(const InputArray<ph_sample>& samples, SampleConverter& converter)
      : samples_(samples), converter_(converter) {}

  [[gnu::always_inline]] void outline(std::size_t index, detail::Outline& out) const {
    using Form = detail::Outline::Form;
    static_assert(kFirstSize<ph_sample> == sizeof(ph_sample));
    constexpr std::uint32_t kKnownFlags = PH_SAMPLE_EXACT | PH_SAMPLE_CALL_SITES | PH_SAMPLE_FRAME_IDS;
    const ph_sample& given = samples_.unchecked(index);
    out.form = Form::other;
    if (given.sz != sizeof given || (given.nr_branches | given.reserved | (given.flags & ~kKnownFlags)) != 0)
      return;
    out.pid = out.tid = out.cpu = 0;
    out.mode = Mode::user;
    if (const ph_context* who = given.context; who != nullptr) {
      if (who->sz != sizeof *who && who->sz != kFirstSize<ph_context>) return;
      if (who->mode > PH_MODE_UNKNOWN || given.context_id != 0) return;
      out.pid = who->pid;
      out.tid = who->tid;
      out.cpu = who->cpu;
      out.mode = static_cast<Mode>(who->mode);
    }
    out.weight = weight_of(given);
    out.time = given.time;
    out.stack_id = InternedId{given.stack_id};
    out.context_id = InternedId{given.context_id};
    out.words = given.addresses;
    out.stamps = nullptr;
    out.depth = static_cast<std::uint32_t>(given.depth);
    out.has_call_sites = (given.flags & PH_SAMPLE_CALL_SITES) != 0;
    out.has_context = given.context != nullptr;
    const bool has_ids = (given.flags & PH_SAMPLE_FRAME_IDS) != 0;
    if (given.stack_id != 0) {
      if (given.depth == 0) out.form = Form::stack_id;
    } else if (given.depth - 1 < kMaxStackDepth && given.frames == nullptr) {
      if (given.addresses != nullptr) out.form = has_ids ? Form::frame_ids : Form::addresses;
    } else if (given.depth - 1 < kMaxStackDepth && given.addresses == nullptr && !has_ids) {
      out.form = Form::frames;
    }
  }

  [[gnu::always_inline]] bool add_frames(std::size_t index, detail::Fingerprinter& print) const {
    const ph_sample& given = samples_.unchecked(index);
    // A refusal must wait for the sample's turn.
    try {
      const InputArray frames(given.frames, given.depth, given.frame_stride, "frames");
      ph_frame copy;
      for (std::size_t at = 0; at < given.depth; ++at)
        detail::add_frame(print, SampleConverter::convert(frames.at(at, copy)));
    } catch (const Refusal&) {
      return false;
    }
    return true;
  }

  Context context(std::size_t index) {
    return converter_.convert(input(samples_.unchecked(index).context, "context"));
  }

  Sample sample(std::size_t index) {
    ph_sample copy;
    return converter_.convert(samples_.at(index, copy));
  }

 private:
  const InputArray<ph_sample>& samples_;
  SampleConverter& converter_;
};

}  // namespace

int ph_evsel__info(const ph_evsel* evsel, ph_evsel_info* info) {
  return guard(evsel, [&] {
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
                  flag_if(self.is_logged(), PH_EVSEL_LOGGED) |
                  flag_if(self.is_estimate(), PH_EVSEL_ESTIMATES) | flag_if(self.is_level(), PH_EVSEL_LEVEL),
         .scale = static_cast<std::uint32_t>(self.scale()),
         .group = self.group().name.c_str(),
         .group_leader = self.group().leader,
         .nr_added = evsel->nr_added});
  });
}

[[gnu::hot]] int ph_evsel__add_samples(ph_evsel* evsel, const ph_sample* samples, size_t nr_samples,
                                       size_t stride) {
  return guard(evsel, [&] {
    ph_evsel& self = required(evsel, "evsel");
    const InputArray array(samples, nr_samples, stride, "samples");
    GivenSamples given(array, self.owner.converter);
    detail::SampleAdder adder(detail::Access::state(self.evsel), detail::Access::rows(self.evsel), given);
    std::size_t next = 0;
    const absl::Cleanup count = [&] { self.nr_added += next; };
    try {
      check(nr_samples == 1 ? adder.add_one(0) : adder.add_all(next, nr_samples));
      next = nr_samples;
    } catch (const Refusal& refusal) {
      refuse(refusal.status.code(), "sample " + std::to_string(next) + ": " + refusal.status.message());
    }
  });
}
