#include "analysis/summary/summary.hpp"

#include <algorithm>
#include <map>

#include "analysis/base/errors.hpp"
#include "analysis/base/views.hpp"
#include "analysis/summary/hotspots.hpp"
#include "analysis/waits/derived_event.hpp"

namespace PERFHIST_NAMESPACE::analysis {
namespace {

using detail::SelectedRow;

std::vector<NamedAmount> ranked_amounts(const std::map<std::string_view, std::int64_t>& amounts) {
  std::vector<NamedAmount> ranked;
  for (const auto& [name, amount] : amounts) {
    if (amount != 0) ranked.push_back({std::string(name), amount});
  }
  std::ranges::sort(ranked, {}, [](const NamedAmount& each) {
    return std::pair(~magnitude(each.amount), std::string_view(each.name));
  });
  return ranked;
}

class Summarizer {
 public:
  Summarizer(Evlist& evlist, Evsel& event, const ViewOptions& view)
      : evlist_(evlist),
        event_(event),
        view_(with_inlines(view)),
        selection_(must(detail::Selection::create(state_, view_, false))) {}

  Summary summarize(std::size_t max_listed) {
    summary_.event = &event_;
    summary_.is_wall = event_.has_spans() || event_.name() == "wall";
    summary_.is_filtered = !view_.filters.empty() || view_.has_window();
    sum_rows();
    HotspotFinder finder(event_, view_, selection_);
    summary_.hot = finder.find(
        [&](const SelectedRow& row) { return state_of(row) == ThreadState::running ? period_of(row) : 0; },
        max_listed);
    if (summary_.by_state[static_cast<std::size_t>(ThreadState::blocked)] != 0) {
      const bool has_path = event_.is_logged() && waits::has_wakeups(event_) &&
                            state_.retention.keeps(dimension::thread) && !view_.has_window() &&
                            event_.scale() == 1;
      const std::vector<std::int64_t> waits = has_path ? waits_on_critical_path() : waits_of_main_threads();
      summary_.waits =
          finder.find([&](const SelectedRow& row) { return waits[to_index(row.id)]; }, max_listed, true);
    }
    state_.resolver.collect_warnings();
    find_time();
    return std::move(summary_);
  }

 private:
  /// A function that was inlined may be the one that matters.
  ViewOptions with_inlines(const ViewOptions& view) const {
    return view_by(view, FrameKey::function,
                   state_.resolver.check_lines().ok() && state_.retention.keeps(dimension::callchain));
  }

  const detail::Tables& tables() const { return state_.store.tables(); }
  const detail::ContextRecord& context_of(const SelectedRow& row) const {
    return tables().contexts[row.context];
  }
  ThreadState state_of(const SelectedRow& row) const {
    return summary_.is_wall ? detail::state_of(tables(), row.context) : ThreadState::running;
  }
  static std::int64_t period_of(const SelectedRow& row) { return row.weight.period; }
  std::size_t nr_rows() const { return detail::Access::rows(event_)[Table::samples].size(); }

  template <typename Visit>
  void for_each_row(const Visit& visit) {
    must(selection_.for_each(event_, [&](const SelectedRow& row) {
      if (row.shows_leaf) visit(row);
    }));
  }

  void sum_rows() {
    detail::Preloading preloading(state_.max_threads);
    if (view_.filters.empty()) {
      state_.resolver.preload(
          view_.inlines == Inlines::expanded ? detail::Resolution::line : detail::Resolution::symbol,
          preloading);
      state_.resolver.resolve_in_batches(preloading);
    }
    std::map<std::string_view, std::int64_t> commands, objects;
    for_each_row([&](const SelectedRow& row) {
      summary_.by_state[static_cast<std::size_t>(state_of(row))] += period_of(row);
      if (state_of(row) != ThreadState::running) return;
      summary_.running += row.weight;
      if (state_.resolver.resolve(row.leaf).function == detail::kEmptyString)
        summary_.unresolved += row.weight;
      running_by_thread_[context_of(row).tid] += period_of(row);
      commands[tables().strings[context_of(row).comm]] += period_of(row);
      objects[tables().strings[tables().dso_at(row.leaf).name]] += period_of(row);
    });
    summary_.commands = ranked_amounts(commands);
    summary_.objects = ranked_amounts(objects);
  }

  /// By row. It also sums the whole path by command.
  std::vector<std::int64_t> waits_on_critical_path() {
    waits::WaitGraph graph;
    waits::for_each_span(event_, [&](const waits::WaitGraph::Span& span) { graph.add(span); });
    graph.settle();
    const std::int32_t program = detail::Access::rows(event_).traits.program_tid;
    std::vector<std::int64_t> times(nr_rows());
    graph.follow(program >= 0 ? program : graph.first_thread(), 0, UINT64_MAX,
                 [&](const waits::WaitGraph::Piece& piece) {
                   times[piece.chain.back()->row] += static_cast<std::int64_t>(piece.end - piece.start);
                 });
    std::map<std::string_view, std::int64_t> commands;
    for_each_row([&](const SelectedRow& row) {
      commands[tables().strings[context_of(row).comm]] += times[to_index(row.id)];
      if (state_of(row) != ThreadState::blocked) times[to_index(row.id)] = 0;
    });
    summary_.path = ranked_amounts(commands);
    return times;
  }

  /// By row. Idle threads wait all the time, and a parent only waits for what its children do.
  std::vector<std::int64_t> waits_of_main_threads() {
    constexpr std::int64_t kBusy = 20;  // It has at least one part in so many of the running time.
    const auto awaits_child = [&](detail::LocationId location) {
      return detail::is_one_of(
          tables().strings[state_.resolver.resolve(location).function],
          {"do_wait", "wait4", "__wait4", "waitid", "waitpid", "__pthread_clockjoin_ex", "pthread_join"});
    };
    std::vector<std::int64_t> times(nr_rows());
    for_each_row([&](const SelectedRow& row) {
      const detail::ContextRecord& context = context_of(row);
      const bool matters =
          context.tid == context.pid || running_by_thread_[context.tid] > summary_.running.period / kBusy;
      if (state_of(row) == ThreadState::blocked && matters && std::ranges::none_of(row.path(), awaits_child))
        times[to_index(row.id)] = period_of(row);
    });
    return times;
  }

  void find_time() {
    summary_.elapsed = static_cast<std::uint64_t>(std::max<std::int64_t>(state_.info.duration, 0));
    if (!event_.is_logged()) return;
    Result<Timeline> timeline = create_timeline(event_, {.view = view_, .nr_slices = 1, .max_listed = 1});
    if (!timeline.ok() || timeline->end - timeline->start <= 1) return;
    summary_.elapsed = timeline->end - timeline->start;
    summary_.timeline = *std::move(timeline);
  }

  Evlist& evlist_;
  Evsel& event_;
  detail::EvlistState& state_ = detail::Access::state(evlist_);
  ViewOptions view_;
  detail::Selection selection_;
  Summary summary_;
  std::map<std::int32_t, std::int64_t> running_by_thread_;
};

}  // namespace

Summary summarize(Evlist& evlist, Evsel& event, const ViewOptions& view, std::size_t max_listed) {
  return Summarizer(evlist, event, view).summarize(max_listed);
}

}  // namespace PERFHIST_NAMESPACE::analysis
