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
  kUnknown = -15,  ///< A key or a sequence that has no use here, such as Alt-b.
  kEscape = 27
};

constexpr int control(char letter) { return letter - '@'; }

enum class Style { kPlain, kWarm, kHot, kHeader, kBar, kCursor };

/// Takes over the terminal for the object's lifetime, and restores the terminal even on a fatal signal.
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

  /// Fills a line with printable text. Leaves out the first `skipped` columns, and whatever does not fit.
  void draw(int line, std::string_view text, Style style = Style::kPlain, int skipped = 0);
  /// Draws over the last column of `height` lines. `start` and `end` are fractions of the whole.
  void draw_scrollbar(int top, int height, double start, double end);
  /// Makes the next update draw everything, in case something else has written to the terminal.
  void forget();
  /// Updates the terminal and places its cursor, which is visible only if `cursor_column` is above 0.
  void show(int cursor_line, int cursor_column = 0);
  /// A byte of input, or an enum Key.
  int read_key(int timeout_ms);

 private:
  bool skip_sequence();

  std::unique_ptr<FILE, int (*)(FILE*)> keyboard_;
  screen* screen_ = nullptr;
  bool has_colours_ = false;
};

}  // namespace cli
