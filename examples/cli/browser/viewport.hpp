#pragma once
#include <functional>
#include <unordered_map>
#include <vector>

#include "browser/outline.hpp"

namespace cli {

enum class Fold { kClosed, kOpen, kAllOpen };

/// The ids of a line's ancestors, outermost first, and then its own.
using Place = std::vector<LineId>;

/// An outline with what the user has opened, and the cursor. It walks from the cursor, so its work follows
/// the height of the screen and not the number of lines.
class Viewport {
 public:
  struct Row {
    std::string text;
    double percent;
  };
  struct Page {
    std::vector<Row> rows;
    int cursor = 0;
    double start = 0, end = 1;  ///< The part of the whole that the rows are.
  };

  /// The cursor goes as far along `place` as still exists. `outline` may be null.
  void show(std::unique_ptr<Outline> outline, const Place& place);
  const Outline* outline() const { return outline_.get(); }
  const Line* chosen() const { return cursor_.empty() ? nullptr : &cursor_.back().line(); }
  bool is_open() const { return !cursor_.empty() && cursor_.back().fold != Fold::kClosed; }
  Place place() const;

  void move_by(int distance);
  void move_to_start() { go_to({}); }
  void move_to_end();
  /// Closes the chosen line if it is open.
  void toggle(Fold to_open);
  void fold_all(Fold fold);

  Page page(int height);
  /// Visits the text of every line that is not folded away, until `visit` returns false.
  void for_each_line(const std::function<bool(const std::string&)>& visit);

 private:
  struct Step {
    const Line& line() const { return (*siblings)[index]; }

    std::shared_ptr<const std::vector<Line>> siblings;
    std::size_t index = 0;
    Fold fold = Fold::kClosed;
  };
  /// A line, after its ancestors.
  using Position = std::vector<Step>;

  Position first() const;
  void go_to(const Place& place);
  void set_index(Position& position, std::size_t index) const;
  bool descend(Position& position, bool to_last);
  bool advance(Position& position);
  bool retreat(Position& position);
  std::string text_of(const Position& position) const;
  static double fraction_before(const Position& position);

  std::unique_ptr<Outline> outline_;
  std::shared_ptr<const std::vector<Line>> top_lines_;
  std::unordered_map<LineId, Fold> folds_;  // Those that the user has chosen.
  Fold top_fold_ = Fold::kClosed;
  Position cursor_;
  std::vector<Position> on_screen_;  // Keeps their trees from being built again.
  int cursor_row_ = 0;
  bool shows_start_ = true;
};

}  // namespace cli
