#include "perfhist/requests.hpp"

#include <algorithm>
#include <cmath>

#include "analysis/requests/causes.hpp"
#include "analysis/requests/items.hpp"
#include "perfhist/detail/port/evlist_copy.hpp"
#include "perfhist/detail/view/window_rows.hpp"

namespace PERFHIST_NAMESPACE {
namespace requests {
namespace {

std::int64_t rounded(double value) { return std::llround(std::clamp(value, -2e18, 2e18)); }

bool has_running_time(const Evsel& evsel) {
  const RowTable& rows = Access::rows(evsel)[Table::samples];
  for (const RowId id : rows.ids()) {
    if (state_of(Access::state(evsel).store.tables(), rows[id].context) == ThreadState::running) return true;
  }
  return false;
}

/// The event that lasts, and the one that does not. Either may be null.
Result<std::pair<Evsel*, Evsel*>> choose_events(Evlist& evlist, const std::optional<std::string>& name) {
  Evsel *lasting = nullptr, *sampled = nullptr;
  for (Evsel* evsel : evsels_of(evlist)) {
    if (name ? evsel->name() != *name : !evsel->is_logged()) continue;
    Evsel*& chosen = evsel->has_spans() ? lasting : sampled;
    const auto merit = [](const Evsel* each) {
      return std::pair(each->is_default(), each->unit() == "nanoseconds");
    };
    if (chosen == nullptr || merit(evsel) > merit(chosen)) chosen = evsel;
  }
  if (name && lasting == nullptr && sampled == nullptr)
    return Status(ErrorCode::invalid, "there is no event '" + *name + "'");
  return std::pair(lasting, lasting != nullptr && has_running_time(*lasting) ? nullptr : sampled);
}

/// Sums the samples of one name's items.
class Tallier {
 public:
  Tallier(RequestIndex& index, ThreadSamples& samples)
      : index_(index), samples_(samples), by_row_(samples.nr_rows()) {}

  Tally tally(const NamedItems& named, std::uint64_t least_slow) {
    tally_ = {};
    for (const Item& item : named.items) {
      const bool is_slow = item.duration() >= least_slow;
      if (item.has_samples && (is_slow || !item.is_old)) add(item, named.is_inner, is_slow);
    }
    std::ranges::sort(touched_);
    for (const std::uint32_t row : touched_) tally_.rows.emplace_back(row, std::exchange(by_row_[row], {}));
    touched_.clear();
    return std::move(tally_);
  }

 private:
  // Where a request's spans overlap, the latest counts, so that the parts never pass its duration.
  void add(const Item& item, bool is_inner, bool is_slow) {
    const auto side_of = [&](Sums& sums) -> Sums::Side& { return is_slow ? sums.slow : sums.usual; };
    ++(is_slow ? tally_.nr_slow : tally_.nr_usual);
    stretches_.clear();
    index_.tile(is_inner ? std::span(&item.span, 1)
                         : index_.members_of(index_.requests()[index_.spans()[item.span].request]),
                stretches_);
    std::uint64_t uncovered = item.duration();
    for (const RequestIndex::Stretch& stretch : stretches_) {
      const std::int32_t tid = index_.spans()[stretch.span].head.tid;
      uncovered -= stretch.end - stretch.start;
      samples_.for_each(tid, stretch.start, stretch.end, [&](std::uint32_t row, double time, double count) {
        Sums& sums = by_row_[row];
        if (sums.slow.samples + sums.usual.samples == 0) touched_.push_back(row);
        side_of(sums).time += time;
        side_of(sums).samples += count;
        if (is_slow) tally_.parts_of_slow.push_back({static_cast<std::uint32_t>(tally_.nr_slow), row, time});
      });
      if (is_slow && samples_.wakeups() != nullptr) follow_waits(tid, stretch);
    }
    side_of(tally_.durations).time += static_cast<double>(item.duration());
    side_of(tally_.between_spans).time += static_cast<double>(uncovered);
  }

  void follow_waits(std::int32_t tid, const RequestIndex::Stretch& stretch) {
    samples_.wakeups()->follow(tid, stretch.start, stretch.end, [&](const waits::WaitGraph::Piece& piece) {
      if (piece.chain[0]->state != ThreadState::blocked) return;
      tally_.blamed[{piece.chain[0]->row, piece.chain.back()->row, piece.ending, piece.is_guess,
                     piece.chain.size() > 1}] += static_cast<double>(piece.end - piece.start);
    });
  }

  RequestIndex& index_;
  ThreadSamples& samples_;
  Tally tally_;
  std::vector<Sums> by_row_;
  std::vector<std::uint32_t> touched_;
  std::vector<RequestIndex::Stretch> stretches_;
};

/// Sets the figures that need no samples, and returns the least duration that is slow.
std::uint64_t summarize(const RequestIndex& index, const NamedItems& named, const RequestsOptions& options,
                        RequestGroup& group) {
  std::vector<std::uint64_t> durations;
  for (const Item& item : named.items) {
    group.worst = std::max(group.worst, item.duration());
    if (!item.is_old) durations.push_back(item.duration());
  }
  std::ranges::sort(durations);
  group.count = durations.size();
  if (!durations.empty()) {
    group.median = durations[(durations.size() - 1) / 2];
    group.p99 = durations[durations.size() - 1 - durations.size() / 100];
  }
  const std::uint64_t least = options.slow_above ? std::min<std::uint64_t>(*options.slow_above, INT64_MAX) + 1
                              : durations.empty() ? 0
                                                  : least_slow(durations);
  for (const Item& item : named.items) {
    const RequestIndex::Entry& span = index.spans()[item.span];
    if (item.duration() >= least)
      group.slow.push_back({index.requests()[span.request].id, item.start, item.duration(), span.head.tid});
  }
  std::ranges::sort(group.slow, {},
                    [](const SlowRequest& each) { return std::tuple(~each.duration, each.start, each.tid); });
  return least;
}

bool lies_in_few_requests(const RequestIndex& index, const NamedItems& named) {
  constexpr std::size_t kEnough = 20;
  std::size_t count = 0;
  for (std::uint32_t latest = kNone; const Item& item : named.items)
    count +=
        std::exchange(latest, index.spans()[item.span].request) != index.spans()[item.span].request ? 1 : 0;
  return count < kEnough && named.items.size() >= kEnough * count;
}

void compare(const Tally& tally, const ThreadSamples& samples, RequestGroup& group) {
  group.nr_slow = static_cast<std::uint64_t>(tally.nr_slow);
  group.nr_usual = static_cast<std::uint64_t>(tally.nr_usual);
  group.usual_mean = rounded(tally.usual_mean(tally.durations));
  group.remainder = group.difference = rounded(tally.extra(tally.durations));
  group.between_spans = rounded(tally.extra(tally.between_spans));
  Sums seen = tally.between_spans, preempted;
  for (const auto& [row, sums] : tally.rows) {
    if (samples.row(row).state != ThreadState::unknown) seen += sums;
    if (samples.row(row).state == ThreadState::preempted) preempted += sums;
  }
  group.preempted = rounded(tally.extra(preempted));
  group.unsampled = group.difference - rounded(tally.extra(seen));
}

/// The frames of its path must have been resolved.
ThreadPart part_of(const Place& place, const ThreadSamples& samples, EvlistState& state,
                   const StreamNames& names) {
  const ThreadSamples::Row& row = samples.row(place.row);
  const ContextRecord& context = names.tables.contexts[row.context];
  ThreadPart part{names.tables.strings[state.thread_names.of_thread(state.store, context.tid)],
                  context.pid,
                  context.tid,
                  row.state,
                  rounded(place.time),
                  {},
                  place.frame};
  for (const LocationId location : row.path) part.path.push_back(names.frame(location));
  return part;
}

void add_cause(const FoundCause& found, const ThreadSamples& samples, EvlistState& state,
               const StreamNames& names, RequestGroup& group) {
  Cause& cause = group.causes.emplace_back(Cause{part_of(found.place, samples, state, names),
                                                 rounded(found.usual_time),
                                                 found.nr_requests,
                                                 {},
                                                 found.ending});
  if (found.waker)
    cause.waker.emplace(part_of(*found.waker, samples, state, names)).is_guess = found.is_guess;
  group.remainder -= cause.period;
}

}  // namespace
}  // namespace requests

Result<Requests> create_requests(Evlist& evlist, const RequestsOptions& options) {
  using namespace requests;
  EvlistState& state = Access::state(evlist);
  if (options.view.table != Table::samples)
    return Status(ErrorCode::invalid, "requests need the table of samples");
  PERFHIST_TRY(state.retention.require(dimension::thread, "requests"));
  PERFHIST_TRY(check_logged(state, kUntimed, "requests"));
  PERFHIST_TRY(check_spans(evlist));
  const auto events = choose_events(evlist, options.event);
  if (!events.ok()) return events.status();

  SpanLog::Snapshot spans = state.writer.spans()->snapshot();
  const LabelKeys span_keys = keys_of_spans(spans, WantedLabels(options.view).keys);
  ViewOptions view = options.view;
  view.frame_key = FrameKey::function;
  std::erase_if(view.filters, [&](const Filter& filter) {
    return filter.min <= filter.max && (filter.kind == FilterKind::window ||
                                        (filter.kind == FilterKind::label && span_keys.contains(filter.key)));
  });
  RequestIndex index(std::move(spans), state.writer.log().logged_from());
  ThreadSamples samples;
  PERFHIST_TRY(samples.collect(events->first, events->second, view, index));
  const auto names = std::make_shared<StreamNames>(StreamNames{{}, {state.store, view}, FrameKey::function});

  Requests result{.has_waits = samples.has_waits(),
                  .has_estimated_times = samples.has_estimated_times(),
                  .internal = names};
  for (const Evsel* event : {events->first, events->second}) {
    if (event != nullptr) result.events.push_back(event->name());
  }
  Tallier tallier(index, samples);
  Functions functions(state, names->naming);
  std::vector<std::vector<FoundCause>> causes;
  for (const NamedItems& named : choose_items(
           index, {options, span_keys, samples.reach(), state.has_read_a_profile}, result.nr_outside)) {
    RequestGroup& group = result.groups.emplace_back(RequestGroup{std::string(named.name), named.is_inner});
    const std::uint64_t least = summarize(index, named, options, group);
    causes.emplace_back();
    if (group.slow.empty() || (named.is_inner && !options.name && !lies_in_few_requests(index, named)))
      continue;
    const Tally tally = tallier.tally(named, least);
    if (tally.nr_slow == 0 || tally.nr_usual == 0) continue;
    compare(tally, samples, group);
    causes.back() = find_causes(tally, samples, functions);
  }
  state.resolver.collect_warnings();
  names->tables = state.store.tables();
  for (std::size_t at = 0; at < causes.size(); ++at) {
    for (const FoundCause& cause : causes[at]) add_cause(cause, samples, state, *names, result.groups[at]);
  }
  return result;
}

}  // namespace PERFHIST_NAMESPACE
