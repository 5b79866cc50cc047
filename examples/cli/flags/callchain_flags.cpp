#include "flags/callchain_flags.hpp"

#include <fmt/core.h>

#include "base/errors.hpp"
#include "base/parse.hpp"

namespace cli {
namespace {

using Mode = CallchainSettings::Mode;
using Order = CallchainSettings::Order;
using Value = CallchainSettings::Value;

struct Word {
  std::string_view name;
  void (*apply)(CallchainSettings&);
};

template <auto Member, auto Setting>
void set(CallchainSettings& settings) {
  settings.*Member = Setting;
}

// The order matters: an abbreviation selects the first word that starts with it.
constexpr Word kWords[] = {
    {"graph", set<&CallchainSettings::mode, Mode::kGraph>},
    {"flat", set<&CallchainSettings::mode, Mode::kFlat>},
    {"fractal", set<&CallchainSettings::mode, Mode::kFractal>},
    {"folded", set<&CallchainSettings::mode, Mode::kFolded>},
    {"none", set<&CallchainSettings::mode, Mode::kNone>},
    {"caller", set<&CallchainSettings::order, Order::kCaller>},
    {"callee", set<&CallchainSettings::order, Order::kCallee>},
    {"function", set<&CallchainSettings::frame_key, PH_BY_FUNCTION>},
    {"address", set<&CallchainSettings::frame_key, PH_BY_ADDRESS>},
    {"srcline", set<&CallchainSettings::frame_key, PH_BY_SRCLINE>},
    {"branch", set<&CallchainSettings::branches, true>},
    {"percent", set<&CallchainSettings::value, Value::kPercent>},
    {"period", set<&CallchainSettings::value, Value::kPeriod>},
    {"count", set<&CallchainSettings::value, Value::kCount>},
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

Flags callchain_flags(CallchainSettings& settings) {
  return {
      {"-g,--call-graph", "[WORDS]",
       "How callchains are shown, with commas between:\n"
       "graph, fractal, flat, folded or none;\n"
       "a threshold in percent (0.5), then a print limit;\n"
       "caller or callee; function, address or srcline;\n"
       "percent, period or count",
       [&settings](const std::string& words) { apply_callchain_words(settings, words); },
       [](const std::string&) { return true; }},
      switch_flag("-G,--inverted", "Run callchains from caller to callee", settings.inverted),
  };
}

bool are_callchain_words(std::string_view text) {
  try {
    CallchainSettings scratch;
    apply_callchain_words(scratch, text);
    return true;
  } catch (const UsageError&) {
    return false;
  }
}

void apply_callchain_words(CallchainSettings& settings, std::string_view words) {
  settings.requested = true;
  if (settings.mode == Mode::kNone) settings.mode = Mode::kGraph;
  if (words.empty()) settings.order = Order::kCaller;
  int nr_numbers = 0;
  for (const std::string_view word : split_list(words)) {
    if (word.find_first_of("0123456789.-") != 0) {
      find_word(word).apply(settings);
    } else if (++nr_numbers == 1) {
      settings.threshold = parse_percent(word);
    } else if (nr_numbers == 2) {
      settings.limit = parse_count(word);
    } else {
      throw UsageError(fmt::format("'{}' is a third number, after the threshold and the limit", word));
    }
  }
}

}  // namespace cli
