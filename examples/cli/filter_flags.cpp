#include "filter_flags.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <fstream>

#include "errors.hpp"
#include "flag_values.hpp"

namespace cli {
namespace {

/// An item to a line. Blanks around it, empty lines and `#` comments are passed over.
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

}  // namespace

Flags FilterFlags::flags() {
  const auto names = [this](std::uint32_t kind) {
    return [=, this](const std::string& list) { set_names(kind, list); };
  };
  const auto numbers = [this](std::uint32_t kind) {
    return [=, this](const std::string& list) { set_numbers(kind, list); };
  };
  const auto pattern = [this](std::uint32_t kind) {
    return [=, this](const std::string& text) { add({.text = keep(text)}, kind); };
  };
  return {
      {"-c,--comms", "NAMES", "Only these commands. An item may be file://PATH", names(PH_FILTER_COMM)},
      {"--pid", "IDS", "Only these processes", numbers(PH_FILTER_PID)},
      {"--tid", "IDS", "Only these threads", numbers(PH_FILTER_TID)},
      {"-C,--cpu", "CPUS", "Only these CPUs, such as 0,2-3", numbers(PH_FILTER_CPU)},
      {"-d,--dsos", "NAMES", "Only these objects, by name or path", names(PH_FILTER_DSO)},
      {"-S,--symbols", "NAMES", "Only these functions", names(PH_FILTER_SYMBOL)},
      {"--symbol-filter", "TEXT", "Only functions whose name contains this",
       [this](const std::string& text) { set_symbol_part(text); }},
      {"--label", "KEY=VALUE", "Only samples with this label; VALUE may be MIN-MAX",
       [this](const std::string& pair) { add_label(pair); }},
      {"--focus", "REGEX", "Only samples with a matching function on their stack", pattern(PH_FILTER_FOCUS)},
      {"--ignore", "REGEX", "No samples with a matching function on their stack", pattern(PH_FILTER_IGNORE)},
  };
}

void FilterFlags::add(ph_filter filter, std::uint32_t kind) {
  filter.sz = sizeof filter;
  filter.kind = kind;
  filters_.push_back(filter);
}

void FilterFlags::set_symbol_part(const std::string& text) {
  std::erase_if(filters_, [](const ph_filter& filter) { return filter.kind == PH_FILTER_SYMBOL_PART; });
  add({.text = keep(text)}, PH_FILTER_SYMBOL_PART);
}

void FilterFlags::set_names(std::uint32_t kind, const std::string& list) {
  std::erase_if(filters_, [&](const ph_filter& filter) { return filter.kind == kind; });
  for (const std::string& name : items_of(list)) add({.text = keep(name)}, kind);
}

void FilterFlags::set_numbers(std::uint32_t kind, const std::string& list) {
  std::erase_if(filters_, [&](const ph_filter& filter) { return filter.kind == kind; });
  for (const std::string& item : items_of(list)) {
    const auto range = parse_range(item);
    if (!range) throw UsageError(fmt::format("'{}' is not a number or a range such as 2-5", item));
    add({.min = range->first, .max = range->second}, kind);
  }
}

void FilterFlags::add_label(const std::string& pair) {
  const std::size_t equals = pair.find('=');
  if (equals == std::string::npos || equals == 0)
    throw UsageError(fmt::format("'{}' is not KEY=VALUE", pair));
  const char* key = keep(pair.substr(0, equals));
  const char* value = keep(pair.substr(equals + 1));
  // Digits may be a label's text as well as its number.
  add({.text = value, .key = key}, PH_FILTER_LABEL);
  if (const auto range = parse_range(value))
    add({.key = key, .min = range->first, .max = range->second}, PH_FILTER_LABEL);
}

std::vector<FilterFlags::FixedKey> FilterFlags::fixed_keys() const {
  constexpr std::pair<std::uint32_t, const char*> kKeys[] = {
      {PH_FILTER_COMM, "comm"}, {PH_FILTER_DSO, "dso"}, {PH_FILTER_SYMBOL, "symbol"}};
  std::vector<FixedKey> fixed;
  for (const auto& [kind, key] : kKeys) {
    if (std::ranges::count(filters_, kind, &ph_filter::kind) != 1) continue;
    fixed.push_back({key, std::ranges::find(filters_, kind, &ph_filter::kind)->text});
  }
  return fixed;
}

std::uint32_t FilterFlags::needs() const {
  std::uint32_t dimensions = 0;
  for (const ph_filter& filter : filters_) {
    switch (filter.kind) {
      case PH_FILTER_CPU: dimensions |= PH_DIM_CPU; break;
      case PH_FILTER_COMM: dimensions |= PH_DIM_COMM; break;
      case PH_FILTER_PID:
      case PH_FILTER_TID: dimensions |= PH_DIM_THREAD; break;
      case PH_FILTER_LABEL: dimensions |= PH_DIM_LABELS; break;
      case PH_FILTER_FOCUS:
      case PH_FILTER_IGNORE: dimensions |= PH_DIM_CALLCHAIN; break;
      default: break;
    }
  }
  return dimensions;
}

}  // namespace cli
