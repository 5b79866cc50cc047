#include "analysis/requests/thread_samples.hpp"

#include "analysis/waits/derived_event.hpp"
#include "perfhist/detail/base/units.hpp"
#include "perfhist/detail/view/selection.hpp"

namespace PERFHIST_NAMESPACE::requests {
namespace {

double median_of(std::vector<double>& values) {
  const auto middle = values.begin() + static_cast<std::ptrdiff_t>(values.size() / 2);
  std::ranges::nth_element(values, middle);
  return *middle;
}

}  // namespace

Status ThreadSamples::collect(Evsel* lasting, Evsel* sampled, const ViewOptions& view, RequestIndex& index) {
  if (lasting != nullptr) {
    PERFHIST_TRY(add_rows(*lasting, view));
    add_lasting(*lasting);
  }
  if (sampled == nullptr) return {};
  const auto first_row = static_cast<std::uint32_t>(rows_.size());
  PERFHIST_TRY(add_rows(*sampled, view));
  add_moments(*sampled, first_row);
  return find_rate(*sampled, index);
}

Status ThreadSamples::add_rows(Evsel& evsel, const ViewOptions& view) {
  EvlistState& state = Access::state(evsel);
  const RowTable& rows = Access::rows(evsel)[Table::samples];
  const std::size_t first = rows_.size();
  for (const RowId id : rows.ids()) {
    const ThreadState how = state_of(state.store.tables(), rows[id].context);
    rows_.push_back({{}, rows[id].context, how, evsel.has_spans() && how != ThreadState::running});
    has_waits_ |= how == ThreadState::blocked;
  }
  Result<Selection> selection = Selection::create(state, view, false);
  if (!selection.ok()) return selection.status();
  selection->take_empty_rows();  // The log outlasts rows that fade.
  return selection
      ->for_each(evsel,
                 [&](const SelectedRow& row) {
                   std::span<const LocationId> path = row.path();
                   if (!row.shows_leaf) return;
                   if (!row.chain_is_stored || row.chain.empty()) {
                     LocationId* const copy = copies_[copies_.allocate(path.size())];
                     path = {copy, std::ranges::copy(path, copy).out};
                   }
                   rows_[first + to_index(row.id)].path = path;
                 })
      .status();
}

void ThreadSamples::add_lasting(const Evsel& evsel) {
  std::vector<double> lengths;
  waits::for_each_span(evsel, 0, [&](const waits::WaitGraph::Span& span) {
    graph_.add(span);
    reach_.include(span.start, span.end);
    if (span.state == ThreadState::running) lengths.push_back(static_cast<double>(span.end - span.start));
  });
  graph_.settle();
  has_wakeups_ = waits::has_wakeups(evsel);
  if (!lengths.empty()) usual_length_ = median_of(lengths);
}

void ThreadSamples::add_moments(const Evsel& evsel, std::uint32_t first_row) {
  const EvlistState& state = Access::state(evsel);
  state.writer.log().for_each(evsel.index(), [&](const LoggedSample& sample) {
    const std::uint32_t row = first_row + to_index(sample.row);
    reach_.include(sample.time, sample.time);
    if (sample.weight.period <= 0 || sample.weight.count <= 0) return;
    moments_[state.store.tables().contexts[rows_[row].context].tid].push_back(
        {sample.time, static_cast<double>(sample.weight.period), row});
  });
  for (auto& [tid, moments] : moments_)
    std::ranges::sort(moments, {}, [](const Moment& each) { return std::pair(each.time, each.period); });
}

// A thread mostly runs on from one sample to the next in the same span.
Status ThreadSamples::find_rate(const Evsel& evsel, RequestIndex& index) {
  constexpr std::size_t kLeastPairs = 10;
  if (const std::int64_t ratio = unit_ratio(evsel.unit(), "nanoseconds");
      ratio != 0 && !evsel.unit().empty()) {
    nanoseconds_in_unit_ = static_cast<double>(ratio);
    return {};
  }
  std::vector<double> rates;
  for (const auto& [tid, moments] : moments_) {
    const std::span<const RequestIndex::Stretch> stretches = index.stretches_of(tid);
    for (std::size_t at = 1; at < moments.size(); ++at) {
      const auto own = std::ranges::upper_bound(stretches, moments[at].time, {}, &RequestIndex::Stretch::end);
      if (own != stretches.end() && own->start <= moments[at - 1].time)
        rates.push_back(static_cast<double>(moments[at].time - moments[at - 1].time) / moments[at].period);
    }
  }
  if (moments_.empty()) return {};
  if (rates.size() < kLeastPairs || evsel.unit() == "bytes") {
    return {ErrorCode::not_kept, "nothing tells how much time a sample of '" + evsel.name() +
                                     "' stands for; sample an event in nanoseconds, such as cpu-clock"};
  }
  nanoseconds_in_unit_ = median_of(rates);
  has_estimated_times_ = true;
  return {};
}

}  // namespace PERFHIST_NAMESPACE::requests
