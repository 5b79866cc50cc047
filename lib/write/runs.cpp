#include <array>

#include "analysis/verdict/doubts.hpp"
#include "analysis/verdict/line_gains.hpp"
#include "analysis/verdict/reducer.hpp"
#include "write/json/verdict_json.hpp"
#include "write/page/page.hpp"
#include "write/request.hpp"
#include "write/settings_of_request.hpp"
#include "write/text/verdict_text.hpp"

namespace PERFHIST_NAMESPACE::write {
namespace {

class ReducedRuns final : public Runs {
 public:
  explicit ReducedRuns(const Request& request) {
    take_view(request, view_);
    view_.by_name = view_.waits_in_callers = true;
    if (request.opts.event != nullptr) event_ = request.opts.event;
    if (request.opts.format != nullptr && std::string_view(request.opts.format) == "html")
      new_evlist_like_ = request.new_evlist_like;
  }

  void add(const ph_write_side& side, bool is_new, std::uint32_t kept) override {
    ShownProfile run{Evlist(side.evlist), side.name};
    if ((side.flags & PH_SIDE_TRUNCATED) != 0)
      throw Failure(ErrorCode::truncated, run.name + " is truncated, and would pass for a faster run");
    run.events = events_of(run.evlist);
    run.chosen_event = side.event != nullptr ? side.event : event_;
    Reducer::Run reduced = reducer_.reduce(run, is_new, view_, (kept & dimension::callchain) != 0);
    LineGains lines;
    for (Evsel* event : run.events) {
      const auto has_event = [&](const Reducer::Measure& measure) {
        return std::ranges::count(measure.members, event->name()) != 0;
      };
      if (std::ranges::any_of(reduced.measures, has_event))
        lines.add(event, reduced.side, view_.opts(FrameKey::function));
    }
    if (new_evlist_like_) {
      std::optional<Evlist>& sum = sums_.at(is_new ? 1 : 0);
      if (!sum) sum.emplace(new_evlist_like_(side.evlist));
      check(ph_evlist__merge(sum->handle(), side.evlist));
    }
    reducer_.keep(std::move(reduced));
    lines_.merge(lines);
    kept_ &= kept;
  }

  void write(const Request& request) override {
    const RunTable table = reducer_.table(request.warn);
    Verdict verdict = judge(table, criteria_of(request.opts));
    lines_.explain(verdict, table);
    tell_doubts(table, request.warn);
    const std::string_view format = request.opts.format;
    Output out(request.write);
    if (format == "html") write_html(table, verdict, out);
    if (format == "json") print_verdict_json(out, verdict);
    if (format == "markdown") print_verdict_markdown(out, verdict);
    if (format == "text") print_verdict(out, verdict);
    if (request.opts.verdict != nullptr) *request.opts.verdict = verdict.outcome();
    out.flush();
  }

 private:
  void write_html(const RunTable& table, const Verdict& verdict, Output& out) {
    auto& [base, changed] = sums_;
    if (!base || !changed) throw UsageError("for a page, give ph_runs__new() the format html too");
    std::array<Events, 2> judged{events_of(*base), events_of(*changed)};
    for (const std::size_t side : {kBase, kNew})
      std::erase_if(judged[side],
                    [&](Evsel* event) { return !table.event_names[side].contains(event->name()); });
    // The kinds of core of a hybrid CPU stay apart on a page.
    std::vector<EventSet> sets;
    for (Evsel* before : judged[kBase]) {
      for (Evsel* after : judged[kNew]) {
        if (std::string_view(before->name()) == after->name()) sets.push_back({before, after});
      }
    }
    if (sets.empty()) sets.push_back({judged[kBase].at(0), judged[kNew].at(0)});
    std::ranges::sort(sets, std::greater(),
                      [](const EventSet& set) { return std::pair(set[kNew].info.period, set[kNew].index); });
    ViewSettings view;
    copy_view(view_, view);
    pair_frames(view, sets[0]);
    write_page({{{table.side_names[kBase], &*base}, {table.side_names[kNew], &*changed}},
                std::move(sets),
                view,
                &verdict,
                kept_},
               out);
  }

  static void copy_view(const ViewSettings& from, ViewSettings& to) {
    Request request{.view = from.opts(FrameKey::function), .aliases = from.aliases};
    request.filters.assign(from.filters.filters().begin(), from.filters.filters().end());
    take_view(request, to);
  }

  ViewSettings view_;
  std::optional<std::string> event_;
  Reducer reducer_;
  LineGains lines_;
  std::uint32_t kept_ = UINT32_MAX;
  std::function<ph_evlist*(const ph_evlist*)> new_evlist_like_;  // Set only if a page is wanted.
  std::array<std::optional<Evlist>, 2> sums_;
};

}  // namespace

std::unique_ptr<Runs> new_runs(const Request& request) { return std::make_unique<ReducedRuns>(request); }

}  // namespace PERFHIST_NAMESPACE::write
