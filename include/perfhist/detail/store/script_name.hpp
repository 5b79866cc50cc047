// Profilers of interpreters put a script's path, a line or a thread's id into a frame's name.
#pragma once
#include <algorithm>
#include <array>
#include <optional>
#include <string>
#include <string_view>

#include "perfhist/detail/store/stable_name.hpp"

namespace PERFHIST_NAMESPACE::detail {

/// `place`, less the `:LINE` or `:LINE:COLUMN` that it ends in.
inline std::string_view without_position(std::string_view place) {
  for (int count = 0; count < 2; ++count) {
    const std::size_t colon = place.find_last_not_of("0123456789");
    if (colon != place.npos && place[colon] == ':' && colon + 1 < place.size())
      place = place.substr(0, colon);
  }
  return place;
}

/// The end of a path that is the same in every checkout: what follows a folder of packages, or else its last
/// part.
inline std::string_view stable_path(std::string_view path) {
  if (path.starts_with("node:")) return path;
  for (const std::string_view packages : {"node_modules/", "-packages/"}) {
    if (const std::size_t at = path.rfind(packages); at != path.npos)
      return path.substr(at + packages.size());
  }
  return path.substr(path.rfind('/') + 1);
}

/// For a name that has a path, and perhaps a position, from `start` to `end`. The position of a function with
/// no name of its own is all that tells it from others, so it stays. `is_declaration` says whether the
/// position is where the function starts, and not where it was sampled.
inline StableName with_stable_place(std::string_view name, std::size_t start, std::size_t end,
                                    bool is_anonymous, bool is_declaration) {
  const std::string_view place = name.substr(start, end - start), path = without_position(place);
  std::string stable(name.substr(0, start));
  stable.append(stable_path(path))
      .append(is_anonymous ? place.substr(path.size()) : "")
      .append(name.substr(end));
  return {std::move(stable), std::string(is_declaration ? place : path)};
}

/// The name of a root such as async-profiler's `[worker tid=7]`, or py-spy's `thread (0x7F)` and `process
/// 7:"app"`.
inline std::optional<std::string> without_thread_id(std::string_view name) {
  constexpr std::array<std::array<std::string_view, 3>, 4> kForms = {
      {{"[", " tid=", "]"}, {"[tid", "=", "]"}, {"thread (", " (", ")"}, {"process ", " ", ":\""}}};
  for (const auto& [start, before, after] : kForms) {
    const std::size_t at = name.starts_with(start) ? name.find(before) : name.npos;
    if (at == name.npos) continue;
    const std::size_t end = name.find_first_not_of("0123456789xABCDEFabcdef", at + before.size());
    if (end == name.npos || !name.substr(end).starts_with(after) ||
        name.find_first_of("0123456789", at) != at + before.size())
      continue;
    return std::string(name.substr(0, at)).append(name.substr(end + (after == ")" ? 1 : 0)));
  }
  return std::nullopt;
}

/// Returns nothing if the name has no such form.
inline std::optional<StableName> stable_script_name(std::string_view name) {
  if (name.starts_with("py::")) {  // CPython's `py::parse:/src/app.py`.
    const std::size_t colon = name.find(':', 4);
    if (colon == name.npos) return std::nullopt;
    return with_stable_place(name, colon + 1, name.size(), false, false);
  }
  if (name.find(' ') == name.npos && !name.starts_with('[')) return std::nullopt;
  if (std::optional<std::string> root = without_thread_id(name)) return StableName{std::move(*root), {}};
  const auto is_of_v8 = [&](const NameRule& rule) {
    return rule.tail == NameRule::Tail::tier_sign && name.starts_with(rule.marker);
  };
  if (std::ranges::any_of(kNameRules, is_of_v8) && without_position(name) != name) {
    // V8's `JS:parse /src/app.js:10:5`. Both the function and the path may have blanks.
    const std::size_t blank = std::min({name.find(" /"), name.find(" file:"), name.rfind(' ')});
    if (blank == name.npos) return std::nullopt;
    return with_stable_place(name, blank + 1, name.size(), name.find(':') + 1 == blank, true);
  }
  // py-spy's `parse (app.py:10)`, and rbspy's `parse - app.rb:10`.
  const bool is_python = name.ends_with(')');
  const std::string_view opening = is_python ? " (" : " - ";
  const std::size_t start = name.find(opening), end = name.size() - (is_python ? 1 : 0);
  if (start == name.npos || start + opening.size() >= end) return std::nullopt;
  if (!without_position(name.substr(0, end)).ends_with(is_python ? ".py" : ".rb")) return std::nullopt;
  const bool is_anonymous =
      name.starts_with('<') && !name.starts_with("<module>") && !name.starts_with("<main>");
  return with_stable_place(name, start + opening.size(), end, is_anonymous, false);
}

}  // namespace PERFHIST_NAMESPACE::detail
