// What the browser lists: a snapshot as lines that open and close.
#pragma once
#include <memory>
#include <string>
#include <unordered_map>
#include <vector>

#include "base/library.hpp"
#include "report/model/listing.hpp"

namespace cli {

/// A hash of a line's names and its ancestors' names, so a line keeps its id across snapshots.
using LineId = std::uint64_t;

inline LineId line_id(LineId parent, std::string_view name) {
  return (parent ^ std::hash<std::string_view>()(name)) * 0x9e3779b97f4a7c15 + (parent >> 32);
}

enum class Fold { kClosed, kOpen, kAllOpen };

/// What the user has opened.
class Folds {
 public:
  /// `above` is the fold of the line's parent.
  Fold of(LineId line, Fold above) const {
    const auto found = chosen_.find(line);
    return found != chosen_.end() ? found->second : above == Fold::kAllOpen ? above : Fold::kClosed;
  }
  bool has(LineId line) const { return chosen_.contains(line); }
  Fold top() const { return top_; }
  void set(LineId line, Fold fold) { chosen_[line] = fold; }
  void set_all(Fold fold) {
    chosen_.clear();
    top_ = fold;
  }

 private:
  std::unordered_map<LineId, Fold> chosen_;
  Fold top_ = Fold::kClosed;
};

struct Line {
  LineId id = 0;
  LineId parent = 0;
  std::uint32_t entry = PH_NONE;  ///< The entry or stream that the line belongs to.
  bool can_open = false;
  bool is_open = false;
  double percent = 0;
  std::string text;           ///< Empty for an entry's own line, which is formatted when it is drawn.
  const char* dso = nullptr;  ///< Set if the line shows a frame.
};

class Outline {
 public:
  virtual ~Outline() = default;
  /// The event and its totals.
  virtual std::string title() const = 0;
  virtual std::string header() const = 0;
  virtual std::vector<Line> lines(const Folds& folds) = 0;
  virtual std::string text(const Line& line) const { return line.text; }
  /// The line's value for the sort key of this name, if it has one.
  virtual std::optional<ph_hist_key> key(const Line& /*line*/, std::string_view /*name*/) const { return {}; }
};

/// `settings` must outlive the outline.
std::unique_ptr<Outline> hists_outline(const HistsSettings& settings, std::span<const Event> members,
                                       std::uint32_t recorded, std::uint32_t group_order);
std::unique_ptr<Outline> streams_outline(const HistsSettings& settings, Evlist& evlist, const Event& event);

/// The title, worded as in perf's browser. `count` and `period` must already be unscaled.
std::string outline_title(std::string_view event, std::int64_t count, std::int64_t period);

}  // namespace cli
