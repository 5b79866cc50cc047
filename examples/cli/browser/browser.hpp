// The terminal browser of `report` and `top`.
#pragma once
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "browser/choices.hpp"
#include "browser/screen.hpp"
#include "browser/viewport.hpp"
#include "model/needs.hpp"

namespace cli {

/// How long to wait for a key before checking for a signal.
constexpr int kIdleMs = 50;

/// Whether to open the browser. `asks_for_text` means that a flag such as --json was given. Throws if --tui
/// was given and the browser cannot open.
bool opens_browser(bool tui, bool asks_for_text);

/// Returns `needs`, plus everything that the user can ask for from inside the browser.
Needs browser_needs(Needs needs);

class Browser {
 public:
  struct Subject {
    Evlist& evlist;
    HistsSettings& settings;    ///< The browser changes these settings.
    std::optional<bool> group;  ///< --group or --no-group. `group_order` is --group-sort-idx.
    std::uint32_t group_order = 0;
  };

  /// Throws, with the terminal restored, if the first view cannot be made.
  explicit Browser(Subject subject);

  /// Draws, then waits for a key and acts on it. Returns false once the user has left.
  bool step(int timeout_ms);
  /// Takes a new snapshot of the evlist. The cursor stays on its line.
  void reload();
  /// Sets the text that the last line shows when there is no other message.
  void set_status(std::string_view text);
  /// Gets the keys that the browser does not know, and returns whether it handled the key.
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
  std::optional<int> help_line_;  // The top line of the help, while the help is open.
  std::string status_, message_;
  int skipped_columns_ = 0, widest_ = 0;
  bool shows_header_ = true, was_touched_ = false, is_stale_ = true, has_left_ = false;
};

}  // namespace cli
