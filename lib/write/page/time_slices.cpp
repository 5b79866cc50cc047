#include "write/page/time_slices.hpp"

#include <algorithm>
#include <vector>

#include "perfhist/text.hpp"
#include "write/base/printable.hpp"
#include "write/page/core.hpp"
#include "write/text/spike_text.hpp"

namespace PERFHIST_NAMESPACE::write {
namespace {

bool has_gaps_in_time(const ViewOptions& view) {
  std::vector<TimeWindows::Window> windows;
  for (const Filter& filter : view.filters) {
    if (filter.kind == FilterKind::window) windows.emplace_back(filter.min, filter.max);
  }
  return TimeWindows(std::move(windows)).has_gaps();
}

std::uint64_t slice_length_for(const Evsel& event, std::uint64_t duration) {
  // At most about one slice for each pixel of the strip, and at least enough to choose a range.
  constexpr double kMaxSlices = 1000, kMinSlices = 10;
  // A thread that waits has a cell in every slice, so with many threads there are fewer slices.
  constexpr double kMaxCells = 1e6;
  const double nr_threads = event.has_spans()
                                ? static_cast<double>(event.total().period) /
                                      static_cast<double>(event.scale()) / static_cast<double>(duration)
                                : 1;
  const double nr_slices = std::clamp(kMaxCells / std::max(nr_threads, 1.0), kMinSlices, kMaxSlices);
  return (duration - 1) / static_cast<std::uint64_t>(nr_slices) + 1;
}

}  // namespace

std::optional<TimeSlices> TimeSlices::of(const PageEvent& event) {
  Evsel& side = *event.events()[0];
  const bool has_decayed = side.scale() != 1 && !event.view().has_window();
  // The page sums slices, and those of a level are only its changes.
  if (event.events().size() > 1 || side.is_level() || !side.is_logged() || has_decayed ||
      has_gaps_in_time(event.view()))
    return std::nullopt;
  ViewOptions view = event.view();
  view.waits_in_callers = event.page().view.waits_in_callers;  // So that its spikes are those of the text.
  Result<Timeline> result =
      create_timeline(side, {.view = view, .nr_slices = 1, .max_listed = 1, .max_threads = 1});
  if (result.status().code() == ErrorCode::not_kept) return std::nullopt;  // The samples have no times.
  Timeline timeline = must(std::move(result));
  if (timeline.end - timeline.start <= 1) return std::nullopt;
  return TimeSlices(std::move(timeline), side);
}

TimeSlices::TimeSlices(Timeline timeline, const Evsel& event)
    : timeline_(std::move(timeline)),
      has_spans_(event.has_spans()),
      length_(slice_length_for(event, timeline_.end - timeline_.start)) {}

void TimeSlices::write(Json& json) const {
  constexpr std::size_t kMaxLabelBytes = 200;  // More than a spike's label can show.
  constexpr std::size_t kMaxChainBytes = 2000;
  json.key("time").begin_object();
  json.key("start").real(static_cast<double>(timeline_.start));
  json.key("sliceLength").real(static_cast<double>(length_));
  json.key("nrSlices").integer(size());
  json.key("spikes").begin_array();
  for (const Spike& spike : find_spikes(timeline_)) {
    if (spike.is_at_edge) continue;
    json.begin_object();
    json.key("first").integer(slice_at(spike.start - timeline_.start));
    json.key("last").integer(slice_at(spike.end - 1 - timeline_.start));
    json.key("cause").string(short_name(cause_of(spike)));
    json.key("thread").string(printable(spike.comm.substr(0, kMaxLabelBytes)));
    json.key("chain").string(printable(chain_text(spike).substr(0, kMaxChainBytes)));
    json.end_object();
  }
  json.end_array();
  json.end_object();
}

}  // namespace PERFHIST_NAMESPACE::write
