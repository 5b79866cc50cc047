#include "report/page/page.hpp"

#include <fmt/core.h>

#include <map>

#include "page_assets.hpp"
#include "report/page/markup.hpp"
#include "report/page/scope.hpp"

namespace PERFHIST_NAMESPACE::report {
namespace {

constexpr std::size_t kMostScopesOfAKind = 16;

/// A command or a thread.
struct Choice {
  std::string name, comm;
  std::int64_t tid = -1;
  double share = 0;
};

std::vector<Choice> choices_of(const Scope& all) {
  std::vector<Choice> choices;
  if ((all.page.kept & PH_DIM_COMM) == 0) return choices;
  const Diff<Hists> comms = all.create_hists("comm");
  for (const std::uint32_t entry : largest_entries(comms, comms.size() > 1 ? kMostScopesOfAKind : 0)) {
    const auto [hists, index] = comms.source(entry);
    choices.push_back({hists.key(index, 0).text, hists.key(index, 0).text, -1, largest_share(comms, entry)});
  }
  // Threads do not pair between runs.
  if (all.events.size() > 1 || (all.page.kept & PH_DIM_THREAD) == 0) return choices;
  const Diff<Hists> threads = all.create_hists("pid");
  for (const std::uint32_t entry : largest_entries(threads, threads.size() > 1 ? kMostScopesOfAKind : 0)) {
    const auto [hists, index] = threads.source(entry);
    const ph_hist_key thread = hists.key(index, 0);
    const double share = largest_share(threads, entry);
    const auto is_the_same = [&](const Choice& c) { return c.comm == thread.text && c.share == share; };
    if (thread.number >= 0 && std::ranges::none_of(choices, is_the_same))
      choices.push_back({fmt::format("{} ({})", thread.text, thread.number), {}, thread.number, share});
  }
  return choices;
}

class PageWriter {
 public:
  PageWriter(const Page& page, std::string& data)
      : page_(page), out_([&data](std::string_view text) { data += text; }) {}

  /// Returns the first table's top rows.
  std::string write() {
    json_.begin_object();
    json_.key("sides").begin_array();
    for (const Page::Side& side : page_.sides) json_.string(printable(side.name));
    json_.end_array();
    json_.key("events").begin_array();
    for (const EventSet& events : page_.events) write_event(events);
    json_.end_array();
    ids_.write(json_);
    json_.end_object();
    out_.flush();
    return top_rows_;
  }

 private:
  void write_event(const EventSet& events) {
    // The first event gets most of the page's size budget. An event's commands and threads share a further
    // budget, in proportion to the event's.
    const double detail = &events == page_.events.data() ? 1 : 0.5 / static_cast<double>(page_.events.size());
    Scope all{page_, events, page_.view.opts(PH_BY_FUNCTION, recorded_by(events)),
              detail / static_cast<double>(events.size()), ids_};
    all.view.flags |= PH_VIEW_BY_NAME;
    json_.begin_object();
    json_.key("name").string(printable(events[0].info.name));
    json_.key("scopes").begin_array();
    write_scope(all, {.name = "All"});
    const std::vector<Choice> choices = choices_of(all);
    double sum = 0;
    for (const Choice& choice : choices) sum += choice.share;
    for (const Choice& choice : choices) {
      const std::vector<ph_filter> filters =
          narrowed(page_.view.filters.filters(), {.sz = sizeof(ph_filter),
                                                  .text = choice.comm.c_str(),
                                                  .min = choice.tid,
                                                  .max = choice.tid,
                                                  .kind = choice.tid < 0 ? PH_FILTER_COMM : PH_FILTER_TID});
      Scope part = all;
      part.view.filters = filters.data();
      part.view.nr_filters = filters.size();
      if (page_.verdict == nullptr) part.view.flags |= PH_VIEW_RELATIVE;
      part.detail *= sum > 0 ? choice.share / sum / 2 : 0;
      write_scope(part, choice);
    }
    json_.end_array();
    json_.end_object();
  }

  void write_scope(const Scope& scope, const Choice& choice) {
    const Diff<Hists> functions = scope.create_hists("dso,symbol", PH_HISTS_CHILDREN);
    std::vector<double> bases;
    for (std::uint32_t side = 0; side < functions.nr_sides(); ++side)
      bases.push_back(static_cast<double>(functions.side(side).info().base));
    if (const Verdict* verdict = page_.verdict; verdict != nullptr && verdict->total.new_mean != 0)
      bases[1] *= verdict->total.base_mean / verdict->total.new_mean;
    if (top_rows_.empty()) top_rows_ = top_rows_html(functions, bases);

    json_.begin_object();
    json_.key("name").string(printable(choice.name));
    json_.key("kind").string(choice.tid >= 0 ? "thread" : choice.comm.empty() ? "all" : "command");
    json_.key("bases").begin_array();
    for (const double base : bases) json_.real(base);
    json_.end_array();
    const Diff<Hists> down = scope.create_hists("", PH_HISTS_CALLCHAINS);
    write_functions(json_, scope, functions, down);
    write_flames(json_, scope, functions, down);
    write_paths(json_, scope);
    json_.end_object();
  }

  const Page& page_;
  Output out_;
  Json json_{out_};
  FunctionIds ids_;
  std::string top_rows_;
};

/// Escapes each `<`, so that the JSON cannot end its script element or start a comment. In JSON, `<` occurs
/// only inside strings.
std::string safe_in_script(std::string_view json) {
  std::string text;
  for (const char c : json) c == '<' ? text += "\\u003c" : text += c;
  return text;
}

}  // namespace

void write_page(const Page& page, Output& out) {
  std::string data, title;
  for (const Page::Side& side : page.sides)
    title += (title.empty() ? "" : " &rarr; ") + escaped_for_html(side.name);
  std::uint64_t lost = 0;
  for (const Page::Side& side : page.sides) lost += side.evlist->info().lost_samples;
  if (!page.view.filters.filters().empty()) title += " (filtered)";
  if (lost > 0) title += fmt::format(" ({} samples lost)", lost);
  std::string rows = PageWriter(page, data).write();
  const std::map<std::string_view, std::string> parts = {
      {"title", title},
      {"style", kPageStyle},
      {"script", kPageScript},
      {"rows", std::move(rows)},
      {"verdict", page.verdict != nullptr ? verdict_html(*page.verdict) : ""},
      {"data", safe_in_script(data)}};
  std::string_view rest = kPageTemplate;
  for (std::size_t open = 0; (open = rest.find("{{")) != rest.npos;) {
    const std::size_t close = rest.find("}}", open);
    out.write(rest.substr(0, open));
    out.write(parts.at(rest.substr(open + 2, close - open - 2)));
    rest.remove_prefix(close + 2);
  }
  out.write(rest);
}

}  // namespace PERFHIST_NAMESPACE::report
