#include "flags/filter_flags.hpp"

#include <fmt/core.h>

#include <cerrno>
#include <cstring>
#include <fstream>

#include "base/errors.hpp"
#include "flags/values.hpp"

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

void remove_kind(Filters& filters, FilterKind kind) {
  std::erase_if(filters, [&](const Filter& filter) { return filter.kind == kind; });
}

void set_names(Filters& filters, FilterKind kind, const std::string& list) {
  remove_kind(filters, kind);
  for (const std::string& name : items_of(list)) filters.push_back({kind, name});
}

void set_numbers(Filters& filters, FilterKind kind, const std::string& list) {
  remove_kind(filters, kind);
  for (const std::string& item : items_of(list)) {
    const auto range = range_in(item);
    if (!range) throw UsageError(fmt::format("'{}' is not a number or a range such as 2-5", item));
    filters.push_back({.kind = kind, .min = range->first, .max = range->second});
  }
}

}  // namespace

void set_symbol_part(Filters& filters, const std::string& text) {
  remove_kind(filters, FilterKind::symbol_part);
  filters.push_back({FilterKind::symbol_part, text});
}

void add_label_filter(Filters& filters, const std::string& pair, std::string_view prefix) {
  const std::size_t equals = pair.find('=');
  if (equals == std::string::npos || equals == 0)
    throw UsageError(fmt::format("'{}' is not KEY=VALUE", pair));
  const std::string key = std::string(prefix) + pair.substr(0, equals), value = pair.substr(equals + 1);
  // A value made of digits can match a text label or a numeric label, so both filters are added.
  filters.push_back({FilterKind::label, value, key});
  if (const auto range = range_in(value))
    filters.push_back({FilterKind::label, std::nullopt, key, range->first, range->second});
}

Flags filter_flags(Filters& filters) {
  const auto names = [&filters](FilterKind kind) {
    return [=, &filters](const std::string& list) { set_names(filters, kind, list); };
  };
  const auto numbers = [&filters](FilterKind kind) {
    return [=, &filters](const std::string& list) { set_numbers(filters, kind, list); };
  };
  const auto pattern = [&filters](FilterKind kind) {
    return [=, &filters](const std::string& text) { filters.push_back({kind, text}); };
  };
  return {
      {"-c,--comms", "NAMES", "Only these commands. An item may be file://PATH", names(FilterKind::comm)},
      {"--pid", "IDS", "Only these processes", numbers(FilterKind::pid)},
      {"--tid", "IDS", "Only these threads", numbers(FilterKind::tid)},
      {"-C,--cpu", "CPUS", "Only these CPUs, such as 0,2-3", numbers(FilterKind::cpu)},
      {"-d,--dsos", "NAMES", "Only these objects, by name or path", names(FilterKind::dso)},
      {"-S,--symbols", "NAMES", "Only these functions", names(FilterKind::symbol)},
      {"--symbol-filter", "TEXT", "Only functions whose name contains this",
       [&filters](const std::string& text) { set_symbol_part(filters, text); }},
      {"--label", "KEY=VALUE", "Only samples with this label; VALUE may be MIN-MAX",
       [&filters](const std::string& pair) { add_label_filter(filters, pair); }},
      {"--focus", "REGEX", "Only samples with a matching function on their stack",
       pattern(FilterKind::focus)},
      {"--ignore", "REGEX", "No samples with a matching function on their stack",
       pattern(FilterKind::ignore)},
  };
}

}  // namespace cli
