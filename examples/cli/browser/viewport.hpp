#pragma once
#include <algorithm>
#include <vector>

#include "browser/outline.hpp"

namespace cli {

/// The list of lines, with the cursor and the scroll position.
class Viewport {
 public:
  const std::vector<Line>& lines() const { return lines_; }
  const Line* chosen() const { return lines_.empty() ? nullptr : &lines_[static_cast<std::size_t>(cursor_)]; }
  int cursor() const { return cursor_; }
  int size() const { return static_cast<int>(lines_.size()); }

  void move_by(int distance) { cursor_ = std::clamp(cursor_ + distance, 0, std::max(0, size() - 1)); }

  /// The id of the line under the cursor, followed by the ids of its ancestors.
  std::vector<LineId> place() const {
    std::vector<LineId> ids;
    for (int index = lines_.empty() ? -1 : cursor_; index >= 0; --index) {
      const Line& line = lines_[static_cast<std::size_t>(index)];
      if (ids.empty()) ids.push_back(line.id);
      if (line.id == ids.back() && line.parent != 0) ids.push_back(line.parent);
    }
    return ids;
  }

  /// Replaces the lines. The cursor goes to the first id of `place` that still exists, or else to the top.
  void replace(std::vector<Line> lines, const std::vector<LineId>& place) {
    const int height_on_screen = cursor_ - first_;
    lines_ = std::move(lines);
    cursor_ = 0;
    for (const LineId id : place) {
      const auto found = std::ranges::find(lines_, id, &Line::id);
      if (found == lines_.end()) continue;
      cursor_ = static_cast<int>(found - lines_.begin());
      break;
    }
    if (first_ > 0) first_ = cursor_ - height_on_screen;
  }

  /// The first line on a screen of this height.
  int scroll(int height) {
    first_ = std::min({std::max(first_, cursor_ - height + 1), cursor_, size() - height});
    return first_ = std::max(first_, 0);
  }

 private:
  std::vector<Line> lines_;
  int cursor_ = 0;
  int first_ = 0;
};

}  // namespace cli
