#include "write/page/scope.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <string_view>
#include <tuple>
#include <utility>

#include "analysis/base/views.hpp"
#include "write/page/core.hpp"
#include "write/page/verdict_section.hpp"

namespace PERFHIST_NAMESPACE::write {

PageEvent::PageEvent(const Page& page, const EventSet& events)
    : page_(page),
      events_(events),
      kept_(kept_by(page.sides)),
      view_(view_by(page.view, FrameKey::function, recorded_by(events).is_unwound)) {
  view_.by_name = view_.waits_in_callers = true;
  const bool has_commands = keeps(dimension::comm);
  // Threads do not pair between runs.
  const bool has_threads = has_commands && keeps(dimension::thread) && events.size() == 1;
  const std::vector<Hists> sides = group_by(has_threads ? "comm,pid" : has_commands ? "comm" : "");
  Scope all{.name = "All"};
  for (std::size_t side = 0; side < sides.size(); ++side) {
    all.bases.push_back(page.verdict != nullptr ? base_per_run(*page.verdict) * nr_runs(side)
                                                : static_cast<double>(sides[side].totals().base));
  }
  scopes_.push_back(std::move(all));
  if (has_commands) nr_unlisted_commands = add_scopes(Scope::Kind::kCommand, sides);
  if (has_threads) nr_unlisted_threads = add_scopes(Scope::Kind::kThread, sides);
  if (keeps(dimension::labels) && page.verdict == nullptr) add_label_scopes();
}

void PageEvent::add_label_scopes() {
  constexpr std::size_t kMostKeys = 8;  // Each splits the paths further.
  std::vector<std::string> keys;
  for (const Evsel* side : events_) {
    for (std::string& key : keys_with_few_values(*side)) {
      // A list of sort keys could not hold it.
      const bool is_plain = !key.empty() && key.find_first_of(", \t\n{}") == key.npos;
      if (is_plain && key != span_label::within && std::ranges::count(keys, key) == 0)
        keys.push_back(std::move(key));
    }
  }
  for (const std::string_view first :
       {span_label::name, span_label::request_name, span_label::request_speed}) {
    if (const auto found = std::ranges::find(keys, first); found != keys.end())
      std::rotate(keys.begin(), found, found + 1);
  }
  std::vector<Scope> before;
  for (const std::string& key : std::span(keys).first(std::min(keys.size(), 2 * kMostKeys))) {
    std::vector<Scope> own = scopes_of_label(key);
    const auto are_same = [](const Scope& a, const Scope& b) {
      return a.name == b.name && a.bases == b.bases;
    };
    // Where spans do not nest, their names are those of the requests.
    if (own.empty() || label_keys_.size() == kMostKeys ||
        (key == span_label::name && std::ranges::equal(own, before, are_same)))
      continue;
    label_keys_.push_back(key);
    scopes_.insert(scopes_.end(), own.begin(), own.end());
    before = std::move(own);
  }
}

// Its shares are of what the view shows of it. A label that all samples have with one value offers no choice.
std::vector<Scope> PageEvent::scopes_of_label(const std::string& key) const {
  const std::vector<Hists> sides = group_by("label:" + key);
  std::vector<Scope> found;
  bool has_unlabelled = false;
  for (std::size_t side = 0; side < sides.size(); ++side) {
    for (const Hists::Item& entry : sides[side]) {
      const HistKey value = entry.key();
      has_unlabelled |= value.unknown;
      if (value.unknown) continue;
      auto scope = std::ranges::find(found, value.text, &Scope::name);
      if (scope == found.end())
        scope = found.insert(scope, {Scope::Kind::kLabel, std::string(value.text), -1, 1,
                                     std::vector<double>(sides.size()), key});
      scope->bases[side] += std::abs(static_cast<double>(entry.self.period));
    }
  }
  if (found.size() == 1 && !has_unlabelled) found.clear();
  return found;
}

std::size_t PageEvent::add_scopes(Scope::Kind kind, std::span<const Hists> sides) {
  constexpr std::size_t kMaxOfAKind = 100;  // Each is an item of a menu, and splits the paths further.
  const bool is_thread = kind == Scope::Kind::kThread;
  std::map<std::pair<std::string_view, std::int64_t>, std::vector<std::int64_t>> periods;  // By side.
  for (std::size_t side = 0; side < sides.size(); ++side) {
    for (const Hists::Item& entry : sides[side]) {
      const HistKey key = entry.key(is_thread ? 1 : 0);
      periods.try_emplace({key.text, is_thread ? key.number : -1}, sides.size()).first->second[side] +=
          entry.self.period;
    }
  }
  if (periods.size() < 2) return 0;

  std::vector<Scope> ranked;
  for (const auto& [key, own] : periods) {
    if (is_thread && key.second < 0) continue;
    Scope& scope = ranked.emplace_back(Scope{kind, std::string(key.first), key.second, 0, {}});
    for (std::size_t side = 0; side < sides.size(); ++side) {
      scope.share = std::max(scope.share, std::abs(percent_of(own[side], sides[side].totals().base)) / 100);
      scope.bases.push_back(static_cast<double>(own[side]));
    }
  }
  std::ranges::sort(ranked, {}, [](const Scope& scope) {
    return std::tuple(-scope.share, scope.tid, std::string_view(scope.name));
  });
  const std::size_t nr_listed = std::min(ranked.size(), kMaxOfAKind);
  for (Scope& scope : std::span(ranked).first(nr_listed)) {
    // With no filter and no negative period, a scope's base is the sum that it already has.
    for (std::size_t side = 0; side < sides.size() && page_.verdict == nullptr; ++side) {
      const Totals& totals = sides[side].totals();
      if (totals.base != totals.visible.period) scope.bases[side] = base_of(scope, side);
    }
    if (page_.verdict != nullptr) scope.bases = scopes_[0].bases;
    scopes_.push_back(std::move(scope));
  }
  return ranked.size() - nr_listed;
}

// A scope's shares are of all its samples, hidden ones included, unless the view is relative.
double PageEvent::base_of(const Scope& scope, std::size_t side) const {
  ViewOptions view = view_of(scope);
  if (!page_.view.relative) {
    std::erase_if(view.filters, [](const Filter& filter) {
      return filter.kind >= FilterKind::label && filter.kind != FilterKind::window;
    });
    view.exclude_other = false;
  }
  const Hists part = must(create_hists(*events_[side], {.sort = "", .view = std::move(view)}));
  return static_cast<double>(part.totals().base);
}

double PageEvent::nr_runs(std::size_t side) const {
  return page_.verdict != nullptr ? effective_runs(*page_.verdict, side) : 1;
}

bool PageEvent::has_scopes(Scope::Kind kind) const {
  return std::ranges::count(scopes_, kind, &Scope::kind) > 0;
}

bool PageEvent::has_chains() const {
  return keeps(dimension::callchain) && recorded_by(events_).has_callchains;
}

bool PageEvent::filters_functions() const { return std::ranges::any_of(view_.filters, tests_frames); }

std::vector<Hists> PageEvent::group_by(const std::string& sort) const {
  std::vector<Hists> sides;
  for (Evsel* side : events_) sides.push_back(must(create_hists(*side, {.sort = sort, .view = view_})));
  return sides;
}

ViewOptions PageEvent::view_of(const Scope& scope) const {
  if (scope.kind == Scope::Kind::kAll) return view_;
  ViewOptions view =
      narrowed(view_, {.kind = scope.kind == Scope::Kind::kThread ? FilterKind::tid : FilterKind::comm,
                       .text = scope.name,
                       .min = scope.tid,
                       .max = scope.tid});
  view.relative = true;
  return view;
}

}  // namespace PERFHIST_NAMESPACE::write
