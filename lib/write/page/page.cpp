#include "write/page/page.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>
#include <string_view>

#include "analysis/base/diff_of.hpp"
#include "page_assets.hpp"
#include "write/base/printable.hpp"
#include "write/base/short_names.hpp"
#include "write/page/hot_blocks.hpp"
#include "write/page/hot_code.hpp"
#include "write/page/markup.hpp"
#include "write/page/samples.hpp"
#include "write/page/verdict_section.hpp"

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
    for (const ShownProfile& side : page_.sides) json_.string(printable(side.name));
    json_.end_array();
    json_.key("events").begin_array();
    for (const EventSet& events : page_.events) write_event(PageEvent(page_, events));
    json_.end_array();
    write_functions();
    json_.end_object();
    out_.flush();
    return top_rows_;
  }

 private:
  /// For the paths of all events, so that a browser opens the page quickly. The first event may take it all.
  static constexpr std::size_t kMaxPathBytes = 12'000'000;
  /// What an event gets even so, which is enough for a useful flame graph.
  static constexpr std::size_t kMinPathBytes = 500'000;
  /// For the lines and instructions of all events, which should be a small part of a large page.
  static constexpr std::size_t kMaxCodeBytes = 500'000;
  /// Names of C++ templates can be far longer than a table can show.
  static constexpr std::size_t kMaxNameBytes = 1000;
  /// What the table has room for in a narrow window.
  static constexpr std::size_t kNameWidth = 48;

  /// Writes the members "names", "shortNames", "objects" and "forms", indexed by a function's id.
  void write_functions() {
    for (const auto& [member, text_of] :
         {std::pair("names", &FunctionIds::name), std::pair("objects", &FunctionIds::dso)}) {
      json_.key(member).begin_array();
      for (std::uint32_t id = 0; id < ids_.size(); ++id)
        json_.string(printable(std::string_view((ids_.*text_of)(id)).substr(0, kMaxNameBytes)));
      json_.end_array();
    }
    std::vector<std::string_view> names;
    names.reserve(ids_.size());
    for (std::uint32_t id = 0; id < ids_.size(); ++id) names.emplace_back(ids_.name(id));
    ShortNames short_names(kNameWidth);
    short_names.add(names);
    json_.key("shortNames").begin_array();
    for (const std::string_view name : names) {
      const std::string_view shown = short_names.of(name);
      json_.string(shown != name ? printable(shown) : "");
    }
    json_.end_array();
    json_.key("forms").begin_array();
    for (std::uint32_t id = 0; id < ids_.size(); ++id) json_.integer(ids_.forms(id));
    json_.end_array();
  }

  void write_event(const PageEvent& event) {
    json_.begin_object();
    const WrittenSamples written = write_samples(
        json_, event, ids_, std::max(path_bytes_left_, kMinPathBytes), [&] { write_summaries(event); });
    path_bytes_left_ -= std::min(path_bytes_left_, written.bytes);
    if (top_rows_.empty()) top_rows_ = top_rows_html(written.functions, ids_, event.scopes()[0].bases);
    json_.end_object();
  }

  void write_summaries(const PageEvent& event) {
    code_bytes_left_ -= write_hot_code(json_, event, ids_, code_bytes_left_);
    const EventSet& sides = event.events();
    json_.key("name").string(printable(sides[0]->name()));
    json_.key("units").begin_array();
    for (const Evsel* side : sides) json_.string(printable(side->unit()));
    json_.end_array();
    json_.key("divisors").begin_array();
    for (std::size_t side = 0; side < sides.size(); ++side)
      json_.real(static_cast<double>(sides[side]->scale()) * event.nr_runs(side));
    json_.end_array();
    if (sides.size() > 1) write_unpaired(event);
    json_.key("scopes").begin_array();
    for (const Scope& scope : event.scopes()) write_scope(event, scope);
    json_.end_array();
    json_.key("nrUnlisted").begin_object();
    json_.key("command").integer(static_cast<std::int64_t>(event.nr_unlisted_commands));
    json_.key("thread").integer(static_cast<std::int64_t>(event.nr_unlisted_threads));
    json_.end_object();
  }

  void write_unpaired(const PageEvent& event) {
    const DiffOf<Hists> functions(event.group_by("dso,symbol"), DiffOptions{.compute = DiffCompute::share});
    const Unpaired& unpaired = functions.unpaired(1);
    json_.key("unpaired").begin_object();
    json_.key("before").real(100 * unpaired.only_in_baseline);
    json_.key("after").real(100 * unpaired.only_here);
    json_.end_object();
  }

  void write_scope(const PageEvent& event, const Scope& scope) {
    constexpr std::array kKinds = {"all", "command", "thread", "label"};
    json_.begin_object();
    json_.key("name").string(
        printable(scope.tid >= 0 ? fmt::format("{} ({})", scope.name, scope.tid) : scope.name));
    json_.key("kind").string(kKinds.at(static_cast<std::size_t>(scope.kind)));
    if (scope.kind == Scope::Kind::kLabel) json_.key("key").string(printable(scope.key));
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
  std::size_t path_bytes_left_ = kMaxPathBytes, code_bytes_left_ = kMaxCodeBytes;
  std::string top_rows_;
};

std::string title_of(const Page& page) {
  std::vector<std::string> names;
  for (const ShownProfile& side : page.sides)
    names.push_back(escaped_for_html(side.name) + (side.is_truncated ? " (truncated)" : ""));
  const std::uint64_t lost = lost_samples_of(page.sides);
  return fmt::format("{}{}{}", fmt::join(names, " &rarr; "), page.view.filters.empty() ? "" : " (filtered)",
                     lost > 0 ? fmt::format(" ({} samples lost)", lost) : "");
}

}  // namespace

void write_page(const Page& page, Output& out) {
  const std::string title = title_of(page);
  FunctionIds ids;
  const std::string verdict = page.verdict != nullptr ? verdict_html(*page.verdict, ids) : "";
  std::string data;
  const std::string rows = DataWriter(page, ids, data).write();
  const std::map<std::string_view, std::string_view> parts = {{"title", title},        {"style", kPageStyle},
                                                              {"script", kPageScript}, {"rows", rows},
                                                              {"verdict", verdict},    {"data", data}};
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
