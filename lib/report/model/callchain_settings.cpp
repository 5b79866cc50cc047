#include "report/model/callchain_settings.hpp"

#include <fmt/core.h>

#include "report/base/parse.hpp"

namespace PERFHIST_NAMESPACE::report {
namespace {

using Mode = CallchainSettings::Mode;
using Order = CallchainSettings::Order;
using Value = CallchainSettings::Value;

struct Word {
  std::string_view name;
  void (*apply)(CallchainSettings&);
  bool (*holds)(const CallchainSettings&);
};

template <auto Member, auto Setting>
constexpr Word word(std::string_view name) {
  return {name, [](CallchainSettings& settings) { settings.*Member = Setting; },
          [](const CallchainSettings& settings) { return settings.*Member == Setting; }};
}

// The order matters: an abbreviation selects the first word that starts with it.
constexpr Word kWords[] = {
    word<&CallchainSettings::mode, Mode::kGraph>("graph"),
    word<&CallchainSettings::mode, Mode::kFlat>("flat"),
    word<&CallchainSettings::mode, Mode::kFractal>("fractal"),
    word<&CallchainSettings::mode, Mode::kFolded>("folded"),
    word<&CallchainSettings::mode, Mode::kNone>("none"),
    word<&CallchainSettings::order, Order::kCaller>("caller"),
    word<&CallchainSettings::order, Order::kCallee>("callee"),
    word<&CallchainSettings::frame_key, std::uint32_t{PH_BY_FUNCTION}>("function"),
    word<&CallchainSettings::frame_key, std::uint32_t{PH_BY_ADDRESS}>("address"),
    word<&CallchainSettings::frame_key, std::uint32_t{PH_BY_SRCLINE}>("srcline"),
    word<&CallchainSettings::branches, true>("branch"),
    word<&CallchainSettings::value, Value::kPercent>("percent"),
    word<&CallchainSettings::value, Value::kPeriod>("period"),
    word<&CallchainSettings::value, Value::kCount>("count"),
};

const Word& find_word(std::string_view text) {
  std::string known;
  for (const Word& each : kWords) {
    if (abbreviates(text, each.name)) return each;
    known.append(each.name).append(", ");
  }
  throw UsageError(
      fmt::format("unknown or unsupported word '{}'; use {}a threshold or a limit", text, known));
}

}  // namespace

void CallchainSettings::apply(std::string_view words) {
  requested = true;
  if (mode == Mode::kNone) mode = Mode::kGraph;
  if (words.empty()) order = Order::kCaller;
  int nr_numbers = 0;
  for (const std::string_view text : split_list(words)) {
    if (text.find_first_of("0123456789.-") != 0) {
      find_word(text).apply(*this);
    } else if (++nr_numbers == 1) {
      threshold = parse_percent(text);
    } else if (nr_numbers == 2) {
      limit = parse_count(text);
    } else {
      throw UsageError(fmt::format("'{}' is a third number, after the threshold and the limit", text));
    }
  }
}

std::string CallchainSettings::words() const {
  std::string text = fmt::format("{},{}", threshold, limit);
  for (const Word& each : kWords) {
    if (each.holds(*this)) text.append(",").append(each.name);
  }
  return inverted ? text + ",caller" : text;
}

}  // namespace PERFHIST_NAMESPACE::report
