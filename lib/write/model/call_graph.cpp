// The words of perf's -g.
#include "write/model/call_graph.hpp"

#include <fmt/format.h>

#include "perfhist/parse.hpp"
#include "write/base/core.hpp"

namespace PERFHIST_NAMESPACE {
namespace write {
namespace {

struct Word {
  std::string_view name;
  void (*apply)(CallGraphOptions&);
};

template <auto Member, auto Setting>
constexpr Word word(std::string_view name) {
  return {name, [](CallGraphOptions& options) { options.*Member = Setting; }};
}

// As in perf, an abbreviation selects the first word that starts with it.
constexpr Word kWords[] = {
    word<&CallGraphOptions::layout, Layout::graph>("graph"),
    word<&CallGraphOptions::layout, Layout::flat>("flat"),
    word<&CallGraphOptions::layout, Layout::fractal>("fractal"),
    word<&CallGraphOptions::layout, Layout::folded>("folded"),
    word<&CallGraphOptions::layout, Layout::none>("none"),
    word<&CallGraphOptions::order, ChainOrder::caller>("caller"),
    word<&CallGraphOptions::order, ChainOrder::callee>("callee"),
    word<&CallGraphOptions::frame_key, FrameKey::function>("function"),
    word<&CallGraphOptions::frame_key, FrameKey::address>("address"),
    word<&CallGraphOptions::frame_key, FrameKey::srcline>("srcline"),
    word<&CallGraphOptions::branches, true>("branch"),
    word<&CallGraphOptions::value, CallGraphOptions::Value::percent>("percent"),
    word<&CallGraphOptions::value, CallGraphOptions::Value::period>("period"),
    word<&CallGraphOptions::value, CallGraphOptions::Value::count>("count"),
};

const Word& find_word(std::string_view text) {
  std::vector<std::string_view> known;
  for (const Word& each : kWords) {
    if (abbreviates(text, each.name)) return each;
    known.push_back(each.name);
  }
  throw UsageError(fmt::format("unknown or unsupported word '{}'; use {}, a threshold or a limit", text,
                               fmt::join(known, ", ")));
}

CallGraphOptions with_words(CallGraphOptions options, std::string_view words) {
  if (options.layout.value_or(Layout::none) == Layout::none) options.layout = Layout::graph;
  if (words.empty()) options.order = ChainOrder::caller;
  int nr_numbers = 0;
  for (const std::string_view text : split_list(words)) {
    if (text.find_first_of("0123456789.-") != 0) {
      find_word(text).apply(options);
    } else if (++nr_numbers == 1) {
      options.threshold = must(parse_percent(text));
    } else if (nr_numbers == 2) {
      options.limit = must(parse_count(text));
    } else {
      throw UsageError(fmt::format("'{}' is a third number, after the threshold and the limit", text));
    }
  }
  return options;
}

}  // namespace
}  // namespace write

Status CallGraphOptions::apply(std::string_view words) {
  return analysis::attempt([&] { *this = write::with_words(*this, words); });
}

}  // namespace PERFHIST_NAMESPACE
