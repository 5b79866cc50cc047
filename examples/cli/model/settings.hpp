#pragma once
#include <algorithm>
#include <perfhist/write.hpp>
#include <span>

#include "model/profile_file.hpp"

namespace cli {

/// What a command is asked to read, and what to write of it.
struct Settings : WriteOptions {
  Settings() { format = "text"; }

  bool is_json() const { return format == "json"; }

  InputSettings input;
  bool inverted = false;  ///< -G was given, which overrides the order of any -g.
};

/// As in perf, unwound stacks show their inlined frames unless the user hides them.
inline void show_inlines_if_unwound(ViewOptions& view, std::span<Evsel* const> events) {
  if (view.inlines == Inlines::as_given && std::ranges::any_of(events, &Evsel::is_unwound))
    view.inlines = Inlines::expanded;
}

}  // namespace cli
