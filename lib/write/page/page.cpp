#include "write/page/page.hpp"

#include <fmt/core.h>

#include <array>
#include <map>

#include "page_assets.hpp"
#include "write/page/hot_blocks.hpp"
#include "write/page/hot_code.hpp"
#include "write/page/markup.hpp"
#include "write/page/samples.hpp"

namespace PERFHIST_NAMESPACE::write {
namespace {

/// Writes the data that script/data.js describes.
class DataWriter {
 public:
  /// Each `<` is escaped, so that the JSON cannot end its script element or start a comment. In JSON, `<`
  /// occurs only inside strings.
  DataWriter(const Page& page, FunctionIds& ids, std::string& data)
      : page_(page),
        ids_(ids),
        out_([&data](std::string_view text) { append_escaped(data, text, '<', "\\u003c"); }) {}

  /// Returns the first table's top rows.
  std::string write() {
    json_.begin_object();
    json_.key("sides").begin_array();
    for (const Page::Side& side : page_.sides) json_.string(printable(side.name));
    json_.end_array();
    json_.key("events").begin_array();
    for (const EventSet& events : page_.events) write_event(PageEvent(page_, events));
    json_.end_array();
    ids_.write(json_);
    json_.end_object();
    out_.flush();
    return top_rows_;
  }

 private:
  /// In bytes, for the paths of all events. The first event may take all of it.
  static constexpr std::size_t kRoom = 12'000'000, kLeastRoom = 500'000;
  static constexpr std::size_t kRoomForCode = 500'000;

  void write_event(const PageEvent& event) {
    json_.begin_object();
    const WrittenSamples written =
        write_samples(json_, event, ids_, std::max(room_, kLeastRoom), [&] { write_summaries(event); });
    room_ -= std::min(room_, written.bytes);
    if (top_rows_.empty()) top_rows_ = top_rows_html(written.functions, ids_, event.scopes()[0].bases);
    json_.end_object();
  }

  void write_summaries(const PageEvent& event) {
    room_for_code_ -= write_hot_code(json_, event, ids_, room_for_code_);
    const EventSet& sides = event.events();
    json_.key("name").string(printable(sides[0]->name()));
    json_.key("units").begin_array();
    for (Evsel* side : sides) json_.string(printable(side->unit()));
    json_.end_array();
    json_.key("divisors").begin_array();
    for (std::size_t side = 0; side < sides.size(); ++side)
      json_.real(sides[side].info.scale * event.nr_runs(side));
    json_.end_array();
    if (sides.size() > 1) write_unpaired(event.create_diff("dso,symbol").unpaired(1));
    json_.key("scopes").begin_array();
    for (const Scope& scope : event.scopes()) write_scope(event, scope);
    json_.end_array();
    json_.key("nrUnlisted").begin_object();
    json_.key("command").integer(static_cast<std::int64_t>(event.nr_unlisted_commands));
    json_.key("thread").integer(static_cast<std::int64_t>(event.nr_unlisted_threads));
    json_.end_object();
  }

  void write_unpaired(const Unpaired& unpaired) {
    json_.key("unpaired").begin_object();
    json_.key("before").real(100 * unpaired.only_in_baseline);
    json_.key("after").real(100 * unpaired.only_here);
    json_.end_object();
  }

  void write_scope(const PageEvent& event, const Scope& scope) {
    constexpr std::array kKinds = {"all", "command", "thread"};
    json_.begin_object();
    json_.key("name").string(
        printable(scope.tid >= 0 ? fmt::format("{} ({})", scope.name, scope.tid) : scope.name));
    json_.key("kind").string(kKinds.at(static_cast<std::size_t>(scope.kind)));
    json_.key("bases").begin_array();
    for (const double base : scope.bases) json_.real(base);
    json_.end_array();
    write_hot_blocks(json_, event, scope, ids_);
    json_.end_object();
  }

  const Page& page_;
  FunctionIds& ids_;
  Output out_;
  Json json_{out_};
  std::size_t room_ = kRoom, room_for_code_ = kRoomForCode;
  std::string top_rows_;
};

}  // namespace

void write_page(const Page& page, Output& out) {
  std::string data, title;
  for (const Page::Side& side : page.sides)
    title += (title.empty() ? "" : " &rarr; ") + escaped_for_html(side.name) +
             (side.is_truncated ? " (truncated)" : "");
  std::uint64_t lost = 0;
  for (const Page::Side& side : page.sides) lost += side.evlist->info().lost_samples;
  if (!page.view.filters.filters().empty()) title += " (filtered)";
  if (lost > 0) title += fmt::format(" ({} samples lost)", lost);
  FunctionIds ids;
  const std::string verdict = page.verdict != nullptr ? verdict_html(*page.verdict, ids) : "";
  std::string rows = DataWriter(page, ids, data).write();
  const std::map<std::string_view, std::string> parts = {{"title", title},        {"style", kPageStyle},
                                                         {"script", kPageScript}, {"rows", std::move(rows)},
                                                         {"verdict", verdict},    {"data", std::move(data)}};
  std::string_view rest = kPageTemplate;
  for (std::size_t open = 0; (open = rest.find("{{")) != rest.npos;) {
    const std::size_t close = rest.find("}}", open);
    out.write(rest.substr(0, open));
    out.write(parts.at(rest.substr(open + 2, close - open - 2)));
    rest.remove_prefix(close + 2);
  }
  out.write(rest);
}

}  // namespace PERFHIST_NAMESPACE::write
