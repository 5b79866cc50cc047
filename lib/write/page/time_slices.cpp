#include "write/page/time_slices.hpp"

namespace PERFHIST_NAMESPACE::write {

std::optional<TimeSlices> TimeSlices::of(const PageEvent& event) {
  Evsel* side = event.events()[0];
  const bool has_decayed = side.info.scale != 1 && !event.page().view.filters.has_window();
  if (event.events().size() > 1 || !side->is_logged() || has_decayed) return std::nullopt;
  std::vector<Filter> filters;
  const ViewOptions view = event.view_of(event.scopes()[0], filters);
  try {
    Timeline timeline(side.evsel, {.view = &view, .nr_slices = 1, .max_listed = 1, .max_threads = 1});
    if (timeline.info().end - timeline.info().start > 1) return TimeSlices(std::move(timeline), side.info);
  } catch (const Failure& failure) {
    // The samples have no times, or the view's windows have gaps between them.
    const bool may_have_gaps = std::ranges::count(std::span(view.filters, view.nr_filters),
                                                  std::uint32_t{FilterKind::window}, &Filter::kind) > 1;
    if (failure.code != ErrorCode::not_kept && (failure.code != ErrorCode::invalid || !may_have_gaps)) throw;
  }
  return std::nullopt;
}

TimeSlices::TimeSlices(Timeline timeline, const ph_evsel_info& event)
    : timeline_(std::move(timeline)), has_spans_((event.flags & PH_EVSEL_SPANS) != 0) {
  // A thread that waits is in every slice, so with many threads there are fewer slices.
  constexpr double kMostSlices = 1000, kMostParts = 1e6;
  const std::uint64_t duration = timeline_.info().end - timeline_.info().start;
  const double nr_threads =
      has_spans_ ? static_cast<double>(event.period) / event.scale / static_cast<double>(duration) : 1;
  length_ = (duration - 1) / static_cast<std::uint64_t>(
                                 std::clamp(kMostParts / std::max(nr_threads, 1.0), 10.0, kMostSlices)) +
            1;
}

void TimeSlices::write(Json& json) const {
  const ph_timeline_info& info = timeline_.info();
  json.key("time").begin_object();
  json.key("start").real(static_cast<double>(info.start));
  json.key("sliceLength").real(static_cast<double>(length_));
  json.key("nrSlices").integer(size());
  json.key("spikes").begin_array();
  for (std::uint32_t index = 0; index < timeline_.nr_spikes(); ++index) {
    const Spike spike = timeline_.spike(index);
    if (spike.is_at_edge) continue;
    json.begin_object();
    json.key("first").integer(static_cast<std::int64_t>((spike.start - info.start) / length_ + 1));
    json.key("last").integer(static_cast<std::int64_t>((spike.end - 1 - info.start) / length_ + 1));
    json.key("cause").string(printable(timeline_.cause(index).substr(0, 200)));
    json.key("thread").string(printable(std::string_view(spike.comm).substr(0, 200)));
    json.end_object();
  }
  json.end_array();
  json.end_object();
}

}  // namespace PERFHIST_NAMESPACE::write
