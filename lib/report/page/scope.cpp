#include "report/page/scope.hpp"

#include <algorithm>
#include <cmath>

namespace PERFHIST_NAMESPACE::report {

PageEvent::PageEvent(const Page& page, const EventSet& events)
    : page_(page), events_(events), view_(page.view.opts(PH_BY_FUNCTION, recorded_by(events))) {
  view_.flags |= PH_VIEW_BY_NAME;
  Scope all{.name = "All"};
  const bool has_commands = (page.kept & PH_DIM_COMM) != 0;
  const Diff<Hists> commands = create_diff(has_commands ? "comm" : "");
  for (std::uint32_t side = 0; side < commands.nr_sides(); ++side)
    all.bases.push_back(static_cast<double>(commands.side(side).info().base));
  if (const Verdict* verdict = page.verdict; verdict != nullptr) {
    all.bases = {verdict->total.base_mean * nr_runs(0), verdict->total.base_mean * nr_runs(1)};
  }
  scopes_.push_back(std::move(all));
  if (has_commands) nr_unlisted_commands = add_scopes(Scope::Kind::kCommand, commands);
  // Threads do not pair between runs.
  if (has_commands && (page.kept & PH_DIM_THREAD) != 0 && events.size() == 1)
    nr_unlisted_threads = add_scopes(Scope::Kind::kThread, create_diff("pid"));
}

std::size_t PageEvent::add_scopes(Scope::Kind kind, const Diff<Hists>& all) {
  constexpr std::size_t kMostOfAKind = 100;
  if (all.size() < 2) return 0;
  std::vector<std::pair<double, std::uint32_t>> ranked;
  for (std::uint32_t entry = 0; entry < all.size(); ++entry) {
    const auto [hists, index] = all.source(entry);
    if (kind == Scope::Kind::kCommand || hists.key(index, 0).number >= 0)
      ranked.emplace_back(-all.largest_share(entry), entry);
  }
  std::ranges::sort(ranked);
  const std::size_t nr_listed = std::min(ranked.size(), kMostOfAKind);
  for (const auto& [rank, entry] : std::span(ranked).first(nr_listed)) {
    const auto [hists, index] = all.source(entry);
    const ph_hist_key key = hists.key(index, 0);
    Scope scope{kind, key.text, kind == Scope::Kind::kThread ? key.number : -1, -rank, scopes_[0].bases};
    for (std::uint32_t side = 0; side < all.nr_sides() && page_.verdict == nullptr; ++side)
      scope.bases[side] = base_of(scope, all, entry, side);
    scopes_.push_back(std::move(scope));
  }
  return ranked.size() - nr_listed;
}

// A scope's shares are of all its samples, as the whole's are, unless they are to be of what the filters
// show. With no filter and no negative period that is a sum already made.
double PageEvent::base_of(const Scope& scope, const Diff<Hists>& all, std::uint32_t entry,
                          std::uint32_t side) const {
  const ph_hists_info& whole = all.side(side).info();
  if (whole.base == whole.visible_period) return static_cast<double>(all.value(entry, side).period);
  std::vector<ph_filter> filters;
  ph_view_opts view = view_of(scope, filters);
  if (!page_.view.relative) {
    std::erase_if(filters, [](const ph_filter& filter) {
      return filter.kind >= PH_FILTER_LABEL && filter.kind != PH_FILTER_WINDOW;
    });
    view.nr_filters = filters.size();
    view.flags &= ~std::uint32_t{PH_VIEW_EXCLUDE_OTHER};
  }
  const Hists part(events_[side].evsel, {.sz = sizeof(ph_hists_opts), .sort = "", .view = &view});
  return static_cast<double>(part.info().base);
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
  return (page_.kept & PH_DIM_CALLCHAIN) != 0 && (recorded_by(events_) & PH_EVSEL_CALLCHAINS) != 0;
}

bool PageEvent::filters_functions() const {
  return std::ranges::any_of(page_.view.filters.filters(), tests_frames);
}

Hists PageEvent::create_hists(std::size_t side, const std::string& sort, std::uint32_t flags) const {
  return {
      events_[side].evsel,
      {.sz = sizeof(ph_hists_opts), .sort = sort.c_str(), .view = &view_, .flags = has_chains() ? flags : 0}};
}

Hists PageEvent::create_hists(std::size_t side, const std::string& sort, const ph_hist_entry_ops& ops,
                              std::uint32_t flags) const {
  return {events_[side].evsel,
          {.sz = sizeof(ph_hists_opts), .sort = sort.c_str(), .view = &view_, .ops = &ops, .flags = flags}};
}

Diff<Hists> PageEvent::create_diff(const std::string& sort, std::uint32_t flags) const {
  std::vector<Hists> sides;
  for (std::size_t side = 0; side < events_.size(); ++side) sides.push_back(create_hists(side, sort, flags));
  const ph_diff_opts opts{.sz = sizeof opts, .compute = PH_DIFF_SHARE};
  return {std::move(sides), ph_hists__create_diff, &opts};
}

ph_view_opts PageEvent::view_of(const Scope& scope, std::vector<ph_filter>& filters) const {
  if (scope.kind == Scope::Kind::kAll) return view_;
  filters = narrowed(page_.view.filters.filters(),
                     {.sz = sizeof(ph_filter),
                      .text = scope.name.c_str(),
                      .min = scope.tid,
                      .max = scope.tid,
                      .kind = scope.kind == Scope::Kind::kThread ? PH_FILTER_TID : PH_FILTER_COMM});
  ph_view_opts view = view_;
  view.filters = filters.data();
  view.nr_filters = filters.size();
  view.flags |= PH_VIEW_RELATIVE;
  return view;
}

}  // namespace PERFHIST_NAMESPACE::report
