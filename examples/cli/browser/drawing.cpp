// How the browser fills the screen.
#include <fmt/core.h>

#include <perfhist/text.hpp>

#include "browser/browser.hpp"

namespace cli {
namespace {

Style style_of(double percent) {
  return std::abs(percent) >= 5 ? Style::kHot : std::abs(percent) >= 0.5 ? Style::kWarm : Style::kPlain;
}

}  // namespace

int Browser::page_height() const { return std::max(1, screen_.height() - (shows_header_ ? 3 : 2)); }

std::string Browser::title() const {
  const std::string position =
      nr_tables_ > 1 ? fmt::format(" (event {} of {})", choices_.table % nr_tables_ + 1, nr_tables_) : "";
  return choices_.describe() +
         (viewport_.outline() != nullptr ? viewport_.outline()->title() + position : "No samples");
}

void Browser::scroll_sideways(int key) {
  const int half = std::max(1, screen_.width() / 2), overhang = widest_ + 1 - screen_.width() - skipped_;
  const bool goes_right = key == kRight || key == '>';
  if (viewport_.outline() == nullptr || (goes_right && overhang <= 0)) return;
  const std::vector<std::size_t> starts = viewport_.outline()->column_starts();
  const auto skipped = static_cast<std::size_t>(skipped_);
  if (key == kRight && skipped < starts.back()) {
    skipped_ = static_cast<int>(*std::ranges::upper_bound(starts, skipped));
  } else if (key == kLeft && skipped > 0) {
    skipped_ = static_cast<int>(*std::prev(std::ranges::lower_bound(starts, skipped)));
  } else {
    skipped_ = goes_right ? skipped_ + std::min(half, overhang) : std::max(0, skipped_ - half);
  }
}

// These two return the line of the cursor.

int Browser::draw_outline(int top) {
  const Viewport::Page page = viewport_.page(page_height());
  widest_ = 0;
  for (const Viewport::Row& row : page.rows)
    widest_ = std::max(widest_, static_cast<int>(terminal_width(row.text)));
  while (skipped_ > 0 && skipped_ >= widest_ && viewport_.outline() != nullptr) scroll_sideways(kLeft);
  screen_.draw(1, viewport_.outline() != nullptr ? viewport_.outline()->header() : "", Style::kHeader,
               skipped_);
  int line = top;
  for (const Viewport::Row& row : page.rows) {
    screen_.draw(line, row.text, line == top + page.cursor ? Style::kCursor : style_of(row.percent),
                 skipped_);
    ++line;
  }
  if (page.rows.empty() && viewport_.outline() != nullptr)
    screen_.draw(line++, "  Nothing matches; Escape undoes a zoom or limit");
  while (line < top + page_height()) screen_.draw(line++, "");
  if (page.start > 0 || page.end < 1) screen_.draw_scrollbar(top, page_height(), page.start, page.end);
  return top + page.cursor;
}

int Browser::draw_sheet(const Sheet& sheet, int top) {
  const int height = page_height(), first = sheet.first_line(height),
            size = static_cast<int>(sheet.lines.size());
  screen_.draw(1, sheet.title, Style::kHeader);
  for (int index = first; index < first + height; ++index) {
    screen_.draw(top + index - first, index < size ? sheet.lines[static_cast<std::size_t>(index)] : "",
                 sheet.is_menu() && index == sheet.cursor ? Style::kCursor : Style::kPlain);
  }
  if (size > height) screen_.draw_scrollbar(top, height, 1.0 * first / size, 1.0 * (first + height) / size);
  return top + sheet.cursor - first;
}

void Browser::draw() {
  const int top = shows_header_ ? 2 : 1, last = screen_.height() - 1;
  screen_.draw(0, title(), Style::kBar);
  const int cursor = sheet_ ? draw_sheet(*sheet_, top) : draw_outline(top);
  if (prompt_) {
    const std::string text = prompt_->question + printable(prompt_->answer);
    const int width = static_cast<int>(terminal_width(text)),
              skipped = std::max(0, width + 1 - screen_.width());
    screen_.draw(last, text, Style::kHeader, skipped);
    return screen_.show(last, width - skipped);
  }
  std::string hint =
      !message_.empty() ? message_ : status_ + (status_.empty() ? "" : "  ") + "? help  q quit";
  if (sheet_)
    hint = sheet_->is_menu() ? "Enter chooses; Escape closes the menu"
                             : "Up and Down scroll; any other key closes this";
  screen_.draw(last, hint, Style::kBar);
  screen_.show(cursor);
}

}  // namespace cli
