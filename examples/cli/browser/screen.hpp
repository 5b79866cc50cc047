// The terminal, through ncurses.
#pragma once
#include <cstdio>
#include <memory>
#include <string_view>

struct screen;

namespace cli {

/// A key is a character, or one of these.
enum Key : int {
  kNoKey = -1,
  kUp = -2,
  kDown = -3,
  kLeft = -4,
  kRight = -5,
  kPageUp = -6,
  kPageDown = -7,
  kHome = -8,
  kEnd = -9,
  kBackTab = -10,
  kBackspace = -11,
  kHelp = -12,
  kResized = -13,
  kHungUp = -14,
  kEscape = 27
};

enum class Style { kPlain, kWarm, kHot, kHeader, kBar, kCursor };

/// Takes over the terminal while it lasts, and gives it back however the program ends.
class Screen {
 public:
  /// Whether standard output is a terminal that a screen can be drawn on, and there is a keyboard.
  static bool is_available();

  Screen();
  Screen(const Screen&) = delete;
  Screen& operator=(const Screen&) = delete;
  ~Screen();

  int height() const;
  int width() const;

  /// Fills a line with printable text, less its first `skipped` columns and what does not fit.
  void draw(int line, std::string_view text, Style style = Style::kPlain, int skipped = 0);
  /// Shows what was drawn, with the terminal's own cursor at the start of a line or after its text.
  void show(int cursor_line, int cursor_column = 0);
  /// A byte of input, or an enum Key.
  int read_key(int timeout_ms);

 private:
  std::unique_ptr<FILE, int (*)(FILE*)> keyboard_;
  screen* screen_ = nullptr;
  bool has_colours_ = false;
};

}  // namespace cli
