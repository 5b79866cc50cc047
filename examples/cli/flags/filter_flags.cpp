#include "flags/filter_flags.hpp"

#include <fmt/core.h>

#include <cerrno>
#include <cstring>
#include <fstream>

#include "base/errors.hpp"
#include "report/base/parse.hpp"

namespace cli {
namespace {

/// Reads one item from each line. Skips surrounding blanks, empty lines and `#` comments.
void append_items_of_file(const std::string& path, std::vector<std::string>& items) {
  std::ifstream file(path);
  std::size_t number = 0;
  for (std::string line; std::getline(file, line);) {
    if (++number == 1 && line.starts_with("\xef\xbb\xbf")) line.erase(0, 3);
    line.erase(line.find_last_not_of(" \t\r") + 1).erase(0, line.find_first_not_of(" \t"));
    if (line.find_first_of(std::string_view("\r\0", 2)) != std::string::npos) {
      throw UsageError(fmt::format("{}, line {}: not UTF-8 text with LF or CRLF line ends", path, number));
    }
    if (!line.empty() && line[0] != '#') items.push_back(line);
  }
  if (!file.eof()) throw UsageError(fmt::format("{}: {}", path, std::strerror(errno)));
}

std::vector<std::string> items_of(std::string_view list) {
  constexpr std::string_view kFile = "file://";
  std::vector<std::string> items;
  for (const std::string_view item : split_list(list)) {
    if (item.starts_with(kFile)) {
      append_items_of_file(std::string(item.substr(kFile.size())), items);
    } else {
      items.emplace_back(item);
    }
  }
  if (items.empty()) throw UsageError("the list is empty");
  return items;
}

void set_names(FilterSettings& settings, std::uint32_t kind, const std::string& list) {
  settings.remove(kind);
  for (const std::string& name : items_of(list)) settings.add({.text = settings.keep(name)}, kind);
}

void set_numbers(FilterSettings& settings, std::uint32_t kind, const std::string& list) {
  settings.remove(kind);
  for (const std::string& item : items_of(list)) {
    const auto range = parse_range(item);
    if (!range) throw UsageError(fmt::format("'{}' is not a number or a range such as 2-5", item));
    settings.add({.min = range->first, .max = range->second}, kind);
  }
}

}  // namespace

void add_label_filter(FilterSettings& settings, const std::string& pair, std::string_view prefix) {
  const std::size_t equals = pair.find('=');
  if (equals == std::string::npos || equals == 0)
    throw UsageError(fmt::format("'{}' is not KEY=VALUE", pair));
  const char* key = settings.keep(std::string(prefix) + pair.substr(0, equals));
  const char* value = settings.keep(pair.substr(equals + 1));
  // A value made of digits can match a text label or a numeric label, so both filters are added.
  settings.add({.text = value, .key = key}, PH_FILTER_LABEL);
  if (const auto range = parse_range(value))
    settings.add({.key = key, .min = range->first, .max = range->second}, PH_FILTER_LABEL);
}

Flags filter_flags(FilterSettings& settings) {
  const auto names = [&settings](std::uint32_t kind) {
    return [=, &settings](const std::string& list) { set_names(settings, kind, list); };
  };
  const auto numbers = [&settings](std::uint32_t kind) {
    return [=, &settings](const std::string& list) { set_numbers(settings, kind, list); };
  };
  const auto pattern = [&settings](std::uint32_t kind) {
    return [=, &settings](const std::string& text) { settings.add({.text = settings.keep(text)}, kind); };
  };
  return {
      {"-c,--comms", "NAMES", "Only these commands. An item may be file://PATH", names(PH_FILTER_COMM)},
      {"--pid", "IDS", "Only these processes", numbers(PH_FILTER_PID)},
      {"--tid", "IDS", "Only these threads", numbers(PH_FILTER_TID)},
      {"-C,--cpu", "CPUS", "Only these CPUs, such as 0,2-3", numbers(PH_FILTER_CPU)},
      {"-d,--dsos", "NAMES", "Only these objects, by name or path", names(PH_FILTER_DSO)},
      {"-S,--symbols", "NAMES", "Only these functions", names(PH_FILTER_SYMBOL)},
      {"--symbol-filter", "TEXT", "Only functions whose name contains this",
       [&settings](const std::string& text) { settings.set_symbol_part(text); }},
      {"--label", "KEY=VALUE", "Only samples with this label; VALUE may be MIN-MAX",
       [&settings](const std::string& pair) { add_label_filter(settings, pair); }},
      {"--focus", "REGEX", "Only samples with a matching function on their stack", pattern(PH_FILTER_FOCUS)},
      {"--ignore", "REGEX", "No samples with a matching function on their stack", pattern(PH_FILTER_IGNORE)},
  };
}

}  // namespace cli
