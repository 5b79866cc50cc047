// What the browser lists: a snapshot as lines that open and close. Lines are made only when they are looked
// at.
#pragma once
#include <memory>
#include <optional>
#include <perfhist/report_table.hpp>
#include <string>
#include <vector>

#include "base/library.hpp"

namespace cli {

/// A hash of a line's names and its ancestors' names, so a line keeps its id across snapshots.
using LineId = std::uint64_t;

inline LineId line_id(LineId parent, std::uint64_t number) {
  return (parent ^ number) * 0x9e3779b97f4a7c15 + (parent >> 32);
}
inline LineId line_id(LineId parent, std::string_view name) {
  return line_id(parent, std::hash<std::string_view>()(name));
}

class TreeLines;

struct Line {
  /// How a line that the user has not touched is folded.
  enum class Opens : std::uint8_t { kNever, kOnlyByItself, kWithAll, kAtFirst };

  LineId id = 0;
  std::uint32_t entry = kNone;  ///< The entry or stream that the line belongs to.
  std::uint32_t node = kNone;   ///< These two place a frame in the entry's tree or path.
  std::uint32_t frame = kNone;
  Opens opens = Opens::kNever;
  double percent = 0;
  std::shared_ptr<const TreeLines> tree = {};  ///< A tree lives as long as one of its lines does.
};

class Outline {
 public:
  virtual ~Outline() = default;
  /// The event and its totals.
  virtual std::string title() const = 0;
  virtual std::string header() const = 0;
  /// Where the header's columns start. The first is 0.
  virtual std::vector<std::size_t> column_starts() const = 0;
  /// With a null `parent`, the top lines.
  virtual std::vector<Line> children(const Line* parent) = 0;
  /// `mark` shows whether the line is open.
  virtual std::string text(const Line& line, char mark) const = 0;
  /// The object of the line's frame, if it shows one.
  virtual std::optional<std::string_view> dso(const Line& line) const = 0;
  /// The line's value for the sort key of this name, if it has one.
  virtual std::optional<HistKey> key(const Line& /*line*/, std::string_view /*name*/) const { return {}; }
};

/// `profiles` are those of the table, and give a diff its title.
std::unique_ptr<Outline> table_outline(std::unique_ptr<const ReportTable> table,
                                       std::span<const Profile> profiles);
std::unique_ptr<Outline> streams_outline(Evlist& evlist, const Evsel& event, const ViewOptions& view,
                                         const ReportOptions& options);

/// The title, worded as in perf's browser. `total` is in whole units.
std::string outline_title(std::string_view event, const Weight& total, std::string_view unit);

}  // namespace cli
