#include "browser/screen.hpp"

#define NCURSES_NOMACROS
#define NCURSES_WIDECHAR 1
#include <curses.h>
#include <poll.h>
#include <term.h>

#include <algorithm>
#include <array>
#include <bit>
#include <clocale>
#include <cstdlib>
#include <cwchar>
#include <stdexcept>
#include <string>

#include "base/interrupts.hpp"

namespace cli {
namespace {

constexpr std::array kFatalSignals = {SIGQUIT, SIGALRM, SIGABRT, SIGSEGV, SIGBUS};

// NOLINTBEGIN(bugprone-signal-handler): the process is ending, and a broken terminal is the greater harm.
void restore_and_die(int signal) {
  endwin();
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}
// NOLINTEND(bugprone-signal-handler)

/// Printable text is UTF-8, whatever the user's locale.
std::wstring widened(std::string_view text) {
  static const locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  std::wstring wide(text.size(), L'\0');
  std::mbstate_t state{};
  const char* rest = text.data();
  const locale_t users = uselocale(utf8);
  const std::size_t size = mbsnrtowcs(wide.data(), &rest, text.size(), wide.size(), &state);
  uselocale(users);
  wide.resize(size <= wide.size() ? size : 0);
  return wide;
}

/// Keys are read from /dev/tty, because standard input may be the profile.
FILE* open_keyboard() { return std::fopen("/dev/tty", "re"); }

}  // namespace

bool Screen::is_available() {
  int error = 0;
  if (isatty(STDOUT_FILENO) == 0 || setupterm(nullptr, STDOUT_FILENO, &error) != OK) return false;
  const bool can_move = tigetstr("cup") != nullptr;
  del_curterm(cur_term);
  return can_move && std::unique_ptr<FILE, int (*)(FILE*)>(open_keyboard(), std::fclose);
}

Screen::Screen() : keyboard_(open_keyboard(), std::fclose) {
  std::setlocale(LC_CTYPE, "");
  catch_interrupts();
  if (keyboard_) screen_ = newterm(nullptr, stdout, keyboard_.get());
  if (screen_ == nullptr) throw std::runtime_error("cannot draw on this terminal; use --stdio");
  for (const int signal : kFatalSignals) std::signal(signal, restore_and_die);
  cbreak();
  noecho();
  keypad(stdscr, true);
  set_escdelay(25);
  curs_set(0);
  const char* no_colour = std::getenv("NO_COLOR");
  has_colours_ = (no_colour == nullptr || *no_colour == '\0') && has_colors() && start_color() == OK &&
                 use_default_colors() == OK;
  if (!has_colours_) return;
  init_pair(static_cast<short>(Style::kWarm), COLOR_GREEN, -1);
  init_pair(static_cast<short>(Style::kHot), COLOR_RED, -1);
  init_pair(static_cast<short>(Style::kBar), COLOR_WHITE, COLOR_BLUE);
}

Screen::~Screen() {
  endwin();
  for (const int signal : kFatalSignals) std::signal(signal, SIG_DFL);
  delscreen(screen_);
}

int Screen::height() const { return LINES; }
int Screen::width() const { return COLS; }

void Screen::draw(int line, std::string_view text, Style style, int skipped) {
  if (line < 0 || line >= LINES) return;
  std::wstring shown;
  int column = -skipped;
  for (wchar_t c : widened(text)) {
    if (wcwidth(c) < 0) c = L'?';  // The terminal cannot show this character.
    const int end = column + wcwidth(c);
    if (end > COLS) break;
    if (column >= 0) shown += c;
    if (column < 0 && end > 0) shown += L' ';  // Half of a wide character.
    column = end;
  }
  shown.append(static_cast<std::size_t>(COLS - std::max(column, 0)), L' ');
  const bool is_coloured =
      has_colours_ && (style == Style::kWarm || style == Style::kHot || style == Style::kBar);
  const attr_t attributes = style == Style::kCursor                 ? A_REVERSE
                            : style == Style::kHeader               ? A_BOLD
                            : style == Style::kBar && !has_colours_ ? A_BOLD | A_UNDERLINE
                                                                    : A_NORMAL;
  wattr_set(stdscr, attributes, is_coloured ? static_cast<short>(style) : short{0}, nullptr);
  mvwaddwstr(stdscr, line, 0, shown.c_str());
}

void Screen::draw_scrollbar(int top, int height, double start, double end) {
  const int size = std::clamp(static_cast<int>((end - start) * height), 1, height);
  const int first = end >= 1 ? height - size : std::min(static_cast<int>(start * height), height - size);
  wattr_set(stdscr, A_NORMAL, 0, nullptr);
  for (int row = 0; row < height; ++row)
    mvwaddch(stdscr, top + row, COLS - 1, row >= first && row < first + size ? ACS_CKBOARD : ACS_VLINE);
}

void Screen::forget() { clearok(curscr, true); }

void Screen::show(int cursor_line, int cursor_column) {
  curs_set(cursor_column > 0 ? 1 : 0);
  wmove(stdscr, cursor_line, std::min(cursor_column, COLS - 1));
  wrefresh(stdscr);
}

// After an Escape byte: reads the rest of its sequence, and returns false if it was the Escape key alone.
bool Screen::skip_sequence() {
  wtimeout(stdscr, 0);
  int next = wgetch(stdscr);
  if (next == kEscape || next == KEY_RESIZE) ungetch(next);
  if (next == ERR || next == kEscape || next == KEY_RESIZE) return false;
  if (next == '[' || next == 'O') {
    // Parameters, and then one final byte.
    for (next = wgetch(stdscr); next >= ' ' && next < '@';) next = wgetch(stdscr);
  } else if (next < KEY_MIN) {
    for (int left = std::countl_one(static_cast<unsigned char>(next)); left > 1; --left)
      wgetch(stdscr);  // UTF-8.
  }
  return true;
}

int Screen::read_key(int timeout_ms) {
  constexpr std::pair<int, int> kKeys[] = {
      {KEY_UP, kUp},        {KEY_DOWN, kDown},      {KEY_LEFT, kLeft},           {KEY_RIGHT, kRight},
      {KEY_PPAGE, kPageUp}, {KEY_NPAGE, kPageDown}, {KEY_HOME, kHome},           {KEY_END, kEnd},
      {KEY_BTAB, kBackTab}, {KEY_F(1), kHelp},      {KEY_BACKSPACE, kBackspace}, {127, kBackspace},
      {'\b', kBackspace},   {KEY_ENTER, '\n'},      {KEY_RESIZE, kResized}};
  wtimeout(stdscr, timeout_ms);
  const int key = wgetch(stdscr);
  for (const auto& [theirs, ours] : kKeys) {
    if (key == theirs) return ours;
  }
  if (key == kEscape && skip_sequence()) return kUnknown;
  if (key != ERR) return key < KEY_MIN ? key : kUnknown;
  pollfd keyboard{fileno(keyboard_.get()), 0, 0};
  return poll(&keyboard, 1, 0) > 0 ? kHungUp : kNoKey;
}

}  // namespace cli
