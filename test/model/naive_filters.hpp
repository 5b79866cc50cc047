#pragma once
// The model of filters: each is tried anew on every sample or frame.
#include <regex.h>

#include <algorithm>
#include <sstream>
#include <stdexcept>

#include "profile.hpp"

namespace model {

inline std::string base_name(const std::string& path) { return path.substr(path.rfind('/') + 1); }

/// A frame with no function matches nothing.
inline bool matches(const std::string& pattern, const Frame& frame) {
  static std::map<std::pair<std::string, std::string>, bool> answers;
  const auto [answer, is_new] = answers.try_emplace({pattern, frame.function});
  if (is_new && !frame.function.empty()) {
    regex_t compiled;
    if (regcomp(&compiled, pattern.c_str(), REG_EXTENDED) != 0) throw std::invalid_argument(pattern);
    answer->second = regexec(&compiled, frame.function.c_str(), 0, nullptr, 0) == 0;
    regfree(&compiled);
  }
  return answer->second;
}

inline bool fits(const Filter& filter, const Sample& sample) {
  const Context& who = sample.context;
  const std::string text = filter.text.value_or("");
  const auto in_range = [&](std::int64_t value) { return filter.min <= value && value <= filter.max; };
  switch (filter.kind) {
    case PH_FILTER_CPU: return in_range(who.cpu);
    case PH_FILTER_TIME: return in_range(static_cast<std::int64_t>(sample.time));
    case PH_FILTER_COMM: return who.comm == text;
    case PH_FILTER_PID: return in_range(who.pid);
    case PH_FILTER_TID: return in_range(who.tid);
    case PH_FILTER_LABEL:
      return filter.text
                 ? who.text_labels.contains(filter.key) && who.text_labels.at(filter.key) == text
                 : who.number_labels.contains(filter.key) && in_range(who.number_labels.at(filter.key));
    default:
      return std::any_of(sample.frames.begin(), sample.frames.end(),
                         [&](const Frame& frame) { return matches(text, frame); });
  }
}

/// A generated path is the only one with its base name, and no generated number is a function's start.
inline bool fits(const Filter& filter, const Frame& frame) {
  const std::string text = filter.text.value_or("");
  if (filter.kind == PH_FILTER_DSO) return frame.dso == base_name(text);
  if (filter.kind == PH_FILTER_SYMBOL_PART) return frame.function.find(text) != std::string::npos;
  if (!frame.function.empty()) return frame.function == text;
  std::ostringstream hex;
  hex << std::hex << frame.address;
  return text == hex.str() || text == "0x" + hex.str();
}

/// Whether `subject` fits one filter of each kind, from `first` to `last`, and label key.
template <class Subject>
bool passes(const View& view, std::uint32_t first, std::uint32_t last, const Subject& subject) {
  std::map<std::pair<std::uint32_t, std::string>, bool> groups;
  for (const Filter& filter : view.filters) {
    if (first <= filter.kind && filter.kind <= last)
      groups[{filter.kind, filter.key}] |= fits(filter, subject);
  }
  return std::all_of(groups.begin(), groups.end(), [](const auto& group) { return group.second; });
}

inline bool is_counted(const View& view, const Sample& sample) {
  return passes(view, PH_FILTER_CPU, PH_FILTER_TIME, sample);
}

inline bool is_shown(const View& view, const Sample& sample) {
  const auto ignores = [&](const Filter& filter) {
    return filter.kind == PH_FILTER_IGNORE && fits(filter, sample);
  };
  return passes(view, PH_FILTER_COMM, PH_FILTER_FOCUS, sample) &&
         std::none_of(view.filters.begin(), view.filters.end(), ignores);
}

inline bool is_shown(const View& view, const Frame& frame) {
  return passes(view, PH_FILTER_DSO, PH_FILTER_SYMBOL_PART, frame);
}

}  // namespace model
