#include "write/page/scope.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <tuple>

#include "write/base/number_text.hpp"

namespace PERFHIST_NAMESPACE::write {

PageEvent::PageEvent(const Page& page, const EventSet& events)
    : page_(page), events_(events), view_(page.view.opts(FrameKey::function, recorded_by(events))) {
  view_.flags |= PH_VIEW_BY_NAME;
  Scope all{.name = "All"};
  const bool has_commands = (page.kept & dimension::comm) != 0;
  // Threads do not pair between runs.
  const bool has_threads = has_commands && (page.kept & dimension::thread) != 0 && events.size() == 1;
  const DiffOf<Hists> commands = create_diff(has_threads ? "comm,pid" : has_commands ? "comm" : "");
  for (std::uint32_t side = 0; side < commands.nr_sides(); ++side)
    all.bases.push_back(static_cast<double>(commands.side(side).totals().base));
  if (const Verdict* verdict = page.verdict; verdict != nullptr) {
    all.bases = {verdict->total.base_mean * nr_runs(0), verdict->total.base_mean * nr_runs(1)};
  }
  scopes_.push_back(std::move(all));
  if (has_commands) nr_unlisted_commands = add_scopes(Scope::Kind::kCommand, commands);
  if (has_threads) nr_unlisted_threads = add_scopes(Scope::Kind::kThread, commands);
}

std::size_t PageEvent::add_scopes(Scope::Kind kind, const DiffOf<Hists>& all) {
  constexpr std::size_t kMostOfAKind = 100;
  const bool is_thread = kind == Scope::Kind::kThread;
  std::map<std::pair<std::string_view, std::int64_t>, std::vector<std::int64_t>> periods;  // By side.
  for (std::uint32_t entry = 0; entry < all.size(); ++entry) {
    const auto [hists, index] = all.source(entry);
    const HistKey key = hists.key(index, is_thread ? 1 : 0);
    auto& own = periods.try_emplace({key.text, is_thread ? key.number : -1}, all.nr_sides()).first->second;
    for (std::uint32_t side = 0; side < all.nr_sides(); ++side) own[side] += all.value(entry, side).period;
  }
  if (periods.size() < 2) return 0;

  std::vector<Scope> ranked;
  for (const auto& [key, own] : periods) {
    if (is_thread && key.second < 0) continue;
    Scope& scope = ranked.emplace_back(Scope{kind, std::string(key.first), key.second, 0, {}});
    for (std::uint32_t side = 0; side < all.nr_sides(); ++side) {
      scope.share =
          std::max(scope.share, std::abs(percent_of(own[side], all.side(side).totals().base)) / 100);
      scope.bases.push_back(static_cast<double>(own[side]));
    }
  }
  std::ranges::sort(ranked, {}, [](const Scope& scope) {
    return std::tuple(-scope.share, scope.tid, std::string_view(scope.name));
  });
  const std::size_t nr_listed = std::min(ranked.size(), kMostOfAKind);
  for (Scope& scope : std::span(ranked).first(nr_listed)) {
    // With no filter and no negative period, a scope's base is the sum that it already has.
    for (std::uint32_t side = 0; side < all.nr_sides() && page_.verdict == nullptr; ++side) {
      if (all.side(side).totals().base != all.side(side).info().visible_period)
        scope.bases[side] = base_of(scope, side);
    }
    if (page_.verdict != nullptr) scope.bases = scopes_[0].bases;
    scopes_.push_back(std::move(scope));
  }
  return ranked.size() - nr_listed;
}

// A scope's shares are of all its samples, as the whole's are, unless they are to be of what the filters
// show.
double PageEvent::base_of(const Scope& scope, std::uint32_t side) const {
  std::vector<Filter> filters;
  ViewOptions view = view_of(scope, filters);
  if (!page_.view.relative) {
    std::erase_if(filters, [](const Filter& filter) {
      return filter.kind >= FilterKind::label && filter.kind != FilterKind::window;
    });
    view.nr_filters = filters.size();
    view.flags &= ~std::uint32_t{PH_VIEW_EXCLUDE_OTHER};
  }
  const Hists part = must(create_hists(*events_[side], {.sort = "", .view = view}));
  return static_cast<double>(part.totals().base);
}

double PageEvent::nr_runs(std::size_t side) const {
  const Verdict* verdict = page_.verdict;
  if (verdict == nullptr) return 1;
  return side == 0 ? static_cast<double>(verdict->nr_base_runs)
                   : static_cast<double>(verdict->nr_new_runs) * verdict->pace;
}

bool PageEvent::has_scopes(Scope::Kind kind) const {
  return std::ranges::count(scopes_, kind, &Scope::kind) > 0;
}

bool PageEvent::has_chains() const {
  return (page_.kept & dimension::callchain) != 0 && (recorded_by(events_) & PH_EVSEL_CALLCHAINS) != 0;
}

bool PageEvent::filters_functions() const {
  return std::ranges::any_of(page_.view.filters.filters(), tests_frames);
}

Hists PageEvent::create_hists(std::size_t side, const std::string& sort, std::uint32_t flags) const {
  return {events_[side].evsel, {.sort = sort.c_str(), .view = &view_, .flags = has_chains() ? flags : 0}};
}

Hists PageEvent::create_hists(std::size_t side, const std::string& sort, const ph_hist_entry_ops& ops,
                              std::uint32_t flags) const {
  return {events_[side].evsel, {.sort = sort.c_str(), .view = &view_, .ops = &ops, .flags = flags}};
}

DiffOf<Hists> PageEvent::create_diff(const std::string& sort) const {
  std::vector<Hists> sides;
  for (std::size_t side = 0; side < events_.size(); ++side) sides.push_back(create_hists(side, sort));
  const ph_diff_opts opts{.compute = DiffCompute::share};
  return {std::move(sides), ph_hists__create_diff, &opts};
}

ViewOptions PageEvent::view_of(const Scope& scope, std::vector<Filter>& filters) const {
  if (scope.kind == Scope::Kind::kAll) return view_;
  filters = narrowed(page_.view.filters.filters(),
                     {.text = scope.name.c_str(),
                      .min = scope.tid,
                      .max = scope.tid,
                      .kind = scope.kind == Scope::Kind::kThread ? FilterKind::tid : FilterKind::comm});
  ViewOptions view = view_;
  view.filters = filters.data();
  view.nr_filters = filters.size();
  view.flags |= PH_VIEW_RELATIVE;
  return view;
}

}  // namespace PERFHIST_NAMESPACE::write
