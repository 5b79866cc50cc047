// The terminal browser of `report`, `diff` and `top`.
#pragma once
#include <functional>
#include <optional>
#include <string>

#include "browser/dialogs.hpp"
#include "browser/subjects.hpp"
#include "model/profile_file.hpp"

namespace cli {

/// How long to wait for a key before checking for a signal.
constexpr int kIdleMs = 50;

/// Whether to open the browser. `asks_for_text` means that a flag such as --json was given. Throws if --tui
/// was given and the browser cannot open.
bool opens_browser(bool tui, bool asks_for_text);

/// Has the reader keep everything that the user can ask for from inside the browser.
void prepare_for_browser(ReportPlan& plan, InputSettings& input);

class Browser {
 public:
  /// Throws, with the terminal restored, if the first view cannot be made.
  explicit Browser(Browsed subject);

  /// Draws, then waits for keys and acts on them. Returns false once the user has left.
  bool step(int timeout_ms);
  /// Takes a new snapshot of the subject. The cursor stays on its line.
  void reload();
  /// Sets the text that the last line shows when there is no other message.
  void set_status(std::string_view text);
  /// Gets the keys that the browser does not know, and returns whether it handled the key.
  std::function<bool(int key)> on_key;

 private:
  using Zoom = Choices::Zoom;

  // In drawing.cpp.
  void draw();
  int draw_outline(int top);
  int draw_sheet(const Sheet& sheet, int top);
  int page_height() const;
  std::string title() const;
  void scroll_sideways(int key);

  void press(int key, std::size_t times = 1);
  void press_in_sheet(Sheet& sheet, int key);
  void press_in_prompt(Prompt& prompt, int key);
  bool open_dialog(int key);
  bool move(int key);
  bool choose(int key, std::size_t times);
  void annotate();
  Sheet menu() const;
  /// The zoom that `t`, `d` or `k` would leave or else enter, if there is one.
  std::optional<Zoom> zoom_for(int key) const;
  void toggle_zoom(Zoom zoom);
  void change(const std::function<void(Choices&)>& edit, const Place& place);
  void change(const std::function<void(Choices&)>& edit) { change(edit, viewport_.place()); }
  void load(const Place& place);

  Browsed subject_;
  Choices choices_;

  Screen screen_;
  std::size_t nr_tables_ = 0;
  bool has_callchains_ = false;
  TableStyle style_;
  Viewport viewport_;
  std::optional<Prompt> prompt_;
  std::optional<Sheet> sheet_;
  std::string status_, message_;
  int skipped_ = 0,
      widest_ = 0;  // In columns of the terminal: those scrolled away, and those of the longest line.
  bool shows_header_ = true, was_touched_ = false, is_stale_ = true, has_left_ = false;
};

}  // namespace cli
