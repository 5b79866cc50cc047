#include "browser/viewport.hpp"

#include <algorithm>
#include <deque>
#include <limits>

namespace cli {

void Viewport::show(std::unique_ptr<Outline> outline, const Place& place) {
  top_lines_ =
      std::make_shared<std::vector<Line>>(outline ? outline->children(nullptr) : std::vector<Line>());
  on_screen_.clear();
  cursor_.clear();
  outline_ = std::move(outline);
  go_to(place);
}

Place Viewport::place() const {
  Place ids;
  for (const Step& step : cursor_) ids.push_back(step.line().id);
  return ids;
}

Viewport::Position Viewport::first() const {
  if (top_lines_->empty()) return {};
  Position position{{top_lines_}};
  set_index(position, 0);
  return position;
}

void Viewport::go_to(const Place& place) {
  Position position = first();
  for (std::size_t depth = 0; depth < place.size() && !position.empty(); ++depth) {
    if (depth > 0 && !descend(position, false)) break;
    const std::vector<Line>& siblings = *position.back().siblings;
    const auto found = std::ranges::find(siblings, place[depth], &Line::id);
    if (found == siblings.end()) {
      if (depth > 0) position.pop_back();
      break;
    }
    set_index(position, static_cast<std::size_t>(found - siblings.begin()));
  }
  cursor_ = std::move(position);
  // A screen that showed the first line keeps it for as long as the cursor allows.
  if (shows_start_) cursor_row_ = std::numeric_limits<std::int16_t>::max();
}

void Viewport::set_index(Position& position, std::size_t index) const {
  Step& step = position.back();
  step.index = index;
  const Line::Opens opens = step.line().opens;
  const Fold above = position.size() > 1 ? position[position.size() - 2].fold : top_fold_;
  const auto chosen = folds_.find(step.line().id);
  if (opens == Line::Opens::kNever) {
    step.fold = Fold::kClosed;
  } else if (chosen != folds_.end()) {
    step.fold = chosen->second;
  } else if (above == Fold::kAllOpen && opens != Line::Opens::kOnlyByItself) {
    step.fold = Fold::kAllOpen;
  } else {
    step.fold = opens == Line::Opens::kAtFirst ? Fold::kOpen : Fold::kClosed;
  }
}

bool Viewport::descend(Position& position, bool to_last) {
  if (position.back().fold == Fold::kClosed) return false;
  const auto lines = std::make_shared<std::vector<Line>>(outline_->children(&position.back().line()));
  if (lines->empty()) return false;
  position.push_back({lines});
  set_index(position, to_last ? lines->size() - 1 : 0);
  return true;
}

bool Viewport::advance(Position& position) {
  if (descend(position, false)) return true;
  for (std::size_t size = position.size(); size > 0; --size) {
    if (position[size - 1].index + 1 == position[size - 1].siblings->size()) continue;
    position.resize(size);
    set_index(position, position.back().index + 1);
    return true;
  }
  return false;
}

bool Viewport::retreat(Position& position) {
  if (position.back().index == 0) {
    if (position.size() == 1) return false;
    position.pop_back();
    return true;
  }
  set_index(position, position.back().index - 1);
  while (descend(position, true)) {
  }
  return true;
}

void Viewport::move_by(int distance) {
  if (cursor_.empty()) return;
  for (; distance > 0 && advance(cursor_); --distance) ++cursor_row_;
  for (; distance < 0 && retreat(cursor_); ++distance) cursor_row_ = std::max(0, cursor_row_ - 1);
}

void Viewport::move_to_end() {
  if (cursor_.empty()) return;
  cursor_ = first();
  set_index(cursor_, top_lines_->size() - 1);
  while (descend(cursor_, true)) {
  }
}

void Viewport::toggle(Fold to_open) {
  if (cursor_.empty()) return;
  folds_[chosen()->id] = is_open() ? Fold::kClosed : to_open;
  set_index(cursor_, cursor_.back().index);
}

void Viewport::fold_all(Fold fold) {
  folds_.clear();
  top_fold_ = fold;
  go_to(place());
}

std::string Viewport::text_of(const Position& position) const {
  const Step& step = position.back();
  return outline_->text(step.line(), step.line().opens == Line::Opens::kNever ? ' '
                                     : step.fold == Fold::kClosed             ? '+'
                                                                              : '-');
}

// Siblings count as equal, however much is open under them, since that is not known.
double Viewport::fraction_before(const Position& position) {
  double before = 0, span = 1;
  for (const Step& step : position) {
    span /= static_cast<double>(step.siblings->size());
    before += span * static_cast<double>(step.index);
  }
  return before;
}

Viewport::Page Viewport::page(int height) {
  if (cursor_.empty()) return {};
  std::deque<Position> shown{cursor_};
  const auto extend = [&](bool upwards, int size) {
    while (std::ssize(shown) < size) {
      Position next = upwards ? shown.front() : shown.back();
      if (!(upwards ? retreat(next) : advance(next))) return;
      upwards ? shown.push_front(std::move(next)) : shown.push_back(std::move(next));
    }
  };
  extend(true, std::min(cursor_row_ + 1, height));
  const auto nr_up_to_cursor = std::ssize(shown);
  extend(false, height + 1);  // One more tells whether the end is on the screen.
  Page page;
  if (std::ssize(shown) > height) {
    page.end = fraction_before(shown.back());
    shown.pop_back();
  }
  const auto nr_below = std::ssize(shown) - nr_up_to_cursor;
  extend(true, height);

  page.cursor = cursor_row_ = static_cast<int>(std::ssize(shown) - nr_below - 1);
  page.start = fraction_before(shown.front());
  shows_start_ = shown.front().size() == 1 && shown.front()[0].index == 0;
  for (const Position& position : shown)
    page.rows.push_back({text_of(position), position.back().line().percent});
  on_screen_.assign(shown.begin(), shown.end());
  return page;
}

void Viewport::for_each_line(const std::function<bool(const std::string&)>& visit) {
  for (Position position = first(); !position.empty() && visit(text_of(position)) && advance(position);) {
  }
}

}  // namespace cli
