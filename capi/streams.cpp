#include "evlist.hpp"
#include "snapshots.hpp"

using namespace perfhist;
using namespace perfhist::capi;

namespace {

const Stream& stream_at(const ph_evsel_streams* streams, std::uint32_t index) {
  const std::vector<Stream>& all = required(streams, "streams").streams;
  return all[in_range(index, all.size(), "stream")];
}

}  // namespace

int ph_evlist__create_streams(ph_evlist* evlist, uint32_t max_streams, const ph_view_opts* view,
                              ph_evlist_streams** streams) {
  return guard(evlist, [&] {
    ph_evlist_streams*& out = cleared(streams, "streams");
    EvlistStreams found = take(create_streams(required(evlist, "evlist").evlist, max_streams, to_view(view)));
    auto handle = std::make_unique<ph_evlist_streams>();
    for (EvselStreams& evsel : found.evsels) handle->evsels.push_back({std::move(evsel)});
    out = handle.release();
  });
}

void ph_evlist_streams__delete(ph_evlist_streams* streams) { delete streams; }

uint32_t ph_evlist_streams__nr_evsels(const ph_evlist_streams* streams) {
  return streams != nullptr ? static_cast<std::uint32_t>(streams->evsels.size()) : 0;
}

int ph_evlist_streams__entry(const ph_evlist_streams* streams, uint32_t index,
                             const ph_evsel_streams** evsel_streams) {
  return guard([&] {
    const ph_evsel_streams*& out = cleared(evsel_streams, "evsel_streams");
    const std::vector<ph_evsel_streams>& evsels = required(streams, "streams").evsels;
    out = &evsels[in_range(index, evsels.size(), "evsel")];
  });
}

int ph_evsel_streams__info(const ph_evsel_streams* streams, ph_evsel_streams_info* info) {
  return guard([&] {
    const EvselStreams& self = required(streams, "streams");
    output(info, "info",
           {.name = self.name.c_str(),
            .unit = self.unit.c_str(),
            .count = self.totals.all.count,
            .period = self.totals.all.period,
            .base = self.totals.base,
            .nr_paths = self.nr_paths,
            .visible_count = self.totals.visible.count,
            .visible_period = self.totals.visible.period,
            .scale = static_cast<std::uint32_t>(self.totals.scale)});
  });
}

uint32_t ph_evsel_streams__nr_streams(const ph_evsel_streams* streams) {
  return streams != nullptr ? static_cast<std::uint32_t>(streams->streams.size()) : 0;
}

int ph_evsel_streams__stream(const ph_evsel_streams* streams, uint32_t index, ph_stream* stream) {
  return guard([&] {
    const Stream& found = stream_at(streams, index);
    output(stream, "stream",
           {.count = found.weight().count,
            .period = found.weight().period,
            .share = streams->totals.share(found.weight().period),
            .cycles = found.cycles(),
            .nr_frames = found.nr_frames()});
  });
}

int ph_evsel_streams__frame(const ph_evsel_streams* streams, uint32_t stream, uint32_t index,
                            ph_frame* frame) {
  return guard([&] {
    const Stream& found = stream_at(streams, stream);
    output(frame, "frame", from_frame(found.frame(in_range(index, found.nr_frames(), "frame"))));
  });
}

int ph_evsel_streams__branch(const ph_evsel_streams* streams, uint32_t stream, uint32_t index,
                             ph_branch_stats* stats) {
  return guard([&] {
    const Stream& found = stream_at(streams, stream);
    output(stats, "stats", from_stats(found.branch(in_range(index, found.nr_frames(), "frame"))));
  });
}
