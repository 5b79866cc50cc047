// What takes the keys in place of the outline for a while.
#pragma once
#include <algorithm>
#include <functional>
#include <perfhist/text.hpp>
#include <string>
#include <vector>

#include "browser/choices.hpp"
#include "browser/screen.hpp"

namespace cli {

/// A question on the last line.
struct Prompt {
  /// Edits the answer as a shell would.
  void type(int key) {
    if (key == kBackspace) {
      std::string_view last = answer;
      while (character_length(last) < last.size()) last.remove_prefix(character_length(last));
      answer.resize(answer.size() - last.size());
    } else if (key == control('U')) {
      answer.clear();
    } else if (key == control('W')) {
      answer.erase(answer.find_last_not_of(" ,") + 1);
      answer.erase(answer.find_last_of(" ,") + 1);
    } else if (key >= ' ') {
      answer += static_cast<char>(key);
    }
  }

  std::string question;
  std::function<void(Choices&, const std::string& answer)> apply;
  std::string answer = {};
};

/// Lines that fill the screen: the help, the header, or a menu.
struct Sheet {
  bool is_menu() const { return !keys.empty(); }

  /// Returns false if the key does not scroll.
  bool scroll(int key, int height) {
    const int size = static_cast<int>(lines.size());
    const std::pair<int, int> moves[] = {{kUp, -1},           {kDown, 1},     {kPageUp, -height},
                                         {kPageDown, height}, {kHome, -size}, {kEnd, size}};
    const auto* move = std::ranges::find(moves, key, &std::pair<int, int>::first);
    if (move == std::end(moves)) return false;
    cursor = std::clamp(cursor + move->second, 0, std::max(0, size - (is_menu() ? 1 : height)));
    return true;
  }
  int first_line(int height) const { return is_menu() ? std::max(0, cursor - height + 1) : cursor; }

  std::string title;
  std::vector<std::string> lines;
  std::vector<int> keys = {};  ///< In a menu: the key that each line stands for.
  int cursor = 0;              ///< The chosen line of a menu, or else the first on the screen.
};

inline Sheet help_sheet() {
  return {"Keys",
          {"Up Down PgUp PgDn Space Home End   Move",
           "Left Right < >  Scroll sideways by a column, or by half a screen",
           "Enter +         Open or close a line",
           "e               Open or close all under a line",
           "E C             Open all, close all",
           "m               A menu of what can be done with the line",
           "a               Annotate the line's function: its hot lines, and its instructions",
           "t d k           Zoom to the line's thread or object, or to the kernel; again to leave",
           "/               Only symbols that contain a text",
           "Escape          Undo the last zoom or filter, or else the limit",
           "o               Sort keys, such as comm,sym",
           "c G y           Count children, or not; callers or callees first; hierarchy",
           "w n             Hot streams; whole names, or short ones",
           "Tab Shift-Tab   The next or previous event",
           "F               Shares of all samples, or of those shown",
           "L               Hide entries under a percentage",
           "H i             Column headers; the file's header",
           "P               Save this view as perf.hist.N",
           "z f             In top: forget old samples at each refresh; freeze the display",
           "Ctrl-L          Draw the screen again",
           "h ? F1          This help",
           "q Ctrl-C        Quit"}};
}

}  // namespace cli
