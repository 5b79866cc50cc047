#pragma once
#include "browser/outline.hpp"

namespace cli {

/// An entry's callchains as lines. A node is a line for its first frame, which opens to its other frames and
/// to its children.
class TreeLines : public std::enable_shared_from_this<TreeLines> {
 public:
  /// `tree` is one of `table`, which must outlive the lines.
  TreeLines(const ReportTable& table, ReportTable::Tree tree);

  /// `parent` is the entry's line, or one of these.
  std::vector<Line> children(const Line& parent) const;
  /// `level` is the entry's, in its hierarchy.
  std::string text(const Line& line, char mark, std::uint32_t level) const;
  std::optional<std::string_view> dso(const Line& line) const;

 private:
  Line head_of(const Line& parent, std::uint32_t index) const;

  const ReportTable& table_;
  ReportTable::Tree tree_;
  const Callchain& callchain_ = tree_.callchain;
  std::span<const CallchainNode> nodes_ = callchain_.nodes();
  std::vector<std::uint32_t> ends_;  // By node: one past its last descendant.
};

}  // namespace cli
