#include "callchain_flags.hpp"

#include <fmt/core.h>

#include "errors.hpp"
#include "flag_values.hpp"

namespace cli {
namespace {

using Mode = CallchainFlags::Mode;
using Order = CallchainFlags::Order;
using Value = CallchainFlags::Value;

struct Word {
  std::string_view name;
  void (*apply)(CallchainFlags&);
};

template <auto Member, auto Setting>
void set(CallchainFlags& flags) {
  flags.*Member = Setting;
}

// An abbreviation means the first word that it fits.
constexpr Word kWords[] = {
    {"graph", set<&CallchainFlags::mode, Mode::kGraph>},
    {"flat", set<&CallchainFlags::mode, Mode::kFlat>},
    {"fractal", set<&CallchainFlags::mode, Mode::kFractal>},
    {"folded", set<&CallchainFlags::mode, Mode::kFolded>},
    {"none", set<&CallchainFlags::mode, Mode::kNone>},
    {"caller", set<&CallchainFlags::order, Order::kCaller>},
    {"callee", set<&CallchainFlags::order, Order::kCallee>},
    {"function", set<&CallchainFlags::frame_key, PH_BY_FUNCTION>},
    {"address", set<&CallchainFlags::frame_key, PH_BY_ADDRESS>},
    {"srcline", set<&CallchainFlags::frame_key, PH_BY_SRCLINE>},
    {"branch", set<&CallchainFlags::branches, true>},
    {"percent", set<&CallchainFlags::value, Value::kPercent>},
    {"period", set<&CallchainFlags::value, Value::kPeriod>},
    {"count", set<&CallchainFlags::value, Value::kCount>},
};

const Word& find_word(std::string_view text) {
  std::string known;
  for (const Word& word : kWords) {
    if (abbreviates(text, word.name)) return word;
    known.append(word.name).append(", ");
  }
  throw UsageError(
      fmt::format("unknown or unsupported word '{}'; use {}a threshold or a limit", text, known));
}

}  // namespace

Flags CallchainFlags::flags() {
  return {
      {"-g,--call-graph", "[WORDS]",
       "How callchains are shown, with commas between:\n"
       "graph, fractal, flat, folded or none;\n"
       "a threshold in percent (0.5), then a print limit;\n"
       "caller or callee; function, address or srcline;\n"
       "percent, period or count",
       [this](const std::string& words) { parse(words); }, [](const std::string&) { return true; }},
      switch_flag("-G,--inverted", "Run callchains from caller to callee", inverted),
  };
}

bool CallchainFlags::are_words(std::string_view text) {
  try {
    CallchainFlags().parse(text);
    return true;
  } catch (const UsageError&) {
    return false;
  }
}

void CallchainFlags::parse(std::string_view words) {
  requested = true;
  if (mode == Mode::kNone) mode = Mode::kGraph;
  if (words.empty()) order = Order::kCaller;
  int nr_numbers = 0;
  for (const std::string_view word : split_list(words)) {
    if (word.find_first_of("0123456789.-") != 0) {
      find_word(word).apply(*this);
    } else if (++nr_numbers == 1) {
      threshold = parse_percent(word);
    } else if (nr_numbers == 2) {
      limit = parse_count(word);
    } else {
      throw UsageError(fmt::format("'{}' is a third number, after the threshold and the limit", word));
    }
  }
}

ph_callchain_opts CallchainFlags::opts() const {
  ph_callchain_opts opts{
      .sz = sizeof opts, .min_percent = threshold, .mode = PH_CALLCHAIN_GRAPH, .limit = limit};
  if (mode == Mode::kFractal) opts.mode = PH_CALLCHAIN_FRACTAL;
  if (mode == Mode::kFlat || mode == Mode::kFolded) opts.mode = PH_CALLCHAIN_FLAT;
  return opts;
}

}  // namespace cli
