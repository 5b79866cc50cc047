#pragma once
#include "browser/outline.hpp"

namespace cli {

/// An entry's callchains as lines. A node is a line for its first frame, which opens to its other frames and
/// to its children.
class TreeLines : public std::enable_shared_from_this<TreeLines> {
 public:
  /// `entry` has the entry's figures, and `info` those of its hists. `settings` must outlive the lines.
  TreeLines(Callchain tree, const CallchainSettings& settings, const ph_hist_value& entry,
            const ph_hists_info& info);

  /// `parent` is the entry's line, or one of these.
  std::vector<Line> children(const Line& parent) const;
  /// `level` is the entry's, in its hierarchy.
  std::string text(const Line& line, char mark, std::uint32_t level) const;
  const char* dso(const Line& line) const;

 private:
  Line head_of(const Line& parent, std::uint32_t index) const;
  std::string name_of(std::uint32_t node, std::uint32_t frame) const;
  std::string amount_of(const ph_callchain_node& node) const;

  Callchain tree_;
  const CallchainSettings& settings_;
  ph_callchain_node faded_;  // The part of the entry that is in no path.
  std::int64_t entry_period_;
  std::uint32_t scale_;
  std::vector<std::uint32_t> ends_;  // By node: one past its last descendant.
};

}  // namespace cli
