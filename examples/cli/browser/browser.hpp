// The terminal browser of `report` and `top`.
#pragma once
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "browser/choices.hpp"
#include "browser/screen.hpp"
#include "browser/viewport.hpp"

namespace cli {

/// How long to wait for a key before looking whether a signal came.
constexpr int kIdleMs = 50;

inline Flag tui_flag(bool& tui) {
  return switch_flag("--tui", "Open the browser (the default on a terminal)", tui);
}

/// `asks_for_text` is whether a flag was given that only text has a use for. Throws if --tui cannot be
/// followed.
bool opens_browser(bool tui, bool asks_for_text);

/// `needs`, and all that a key of the browser's can ask for.
Needs browser_needs(Needs needs);

class Browser {
 public:
  struct Subject {
    Evlist& evlist;
    HistsFlags& flags;          ///< The browser changes them.
    std::optional<bool> group;  ///< These two are --group and --group-sort-idx.
    std::uint32_t group_order = 0;
  };

  /// Throws, with the terminal restored, if the first view cannot be made.
  explicit Browser(Subject subject);

  /// Draws, then waits for a key and acts on it. Returns false once the user has left.
  bool step(int timeout_ms);
  /// Takes a new snapshot of the evlist. The cursor stays on its line.
  void reload();
  /// For the last line, when there is no other message.
  void set_status(std::string_view text);
  /// For keys that only the caller knows. It returns whether it took the key.
  std::function<bool(int key)> on_key;

 private:
  struct Prompt {
    std::string question, answer;
    std::function<void(Choices&, const std::string&)> apply;
  };

  void draw();
  void press(int key);
  bool move(int key);
  bool choose(int key);
  void type(int key);
  void fold(Fold to_open);
  void zoom_to_key(bool to_thread);
  void toggle_zoom(Choices::Zoom zoom);
  void zoom_out(std::size_t index);
  void change(const std::function<void(Choices&)>& edit, const std::vector<LineId>& place);
  void change(const std::function<void(Choices&)>& edit) { change(edit, viewport_.place()); }
  void load(const std::vector<LineId>& place);
  int page_height() const;

  Subject subject_;
  Choices choices_;
  bool keeps_time_;
  Screen screen_;
  std::unique_ptr<Outline> outline_;
  std::size_t nr_tables_ = 0;
  std::uint32_t recorded_ = 0;
  Folds folds_;
  Viewport viewport_;
  std::optional<Prompt> prompt_;
  std::optional<int> help_line_;  // The first that is shown, while the help is.
  std::string status_, message_;
  int skipped_columns_ = 0, widest_ = 0;
  bool shows_header_ = true, was_touched_ = false, is_stale_ = true, has_left_ = false;
};

}  // namespace cli
