#include "browser/tree_lines.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <perfhist/text.hpp>

namespace cli {

TreeLines::TreeLines(const ReportTable& table, ReportTable::Tree tree)
    : table_(table), tree_(std::move(tree)), ends_(nodes_.size()) {
  for (auto index = static_cast<std::uint32_t>(nodes_.size()); index-- > 0;) {
    ends_[index] = std::max(ends_[index], index + 1);
    if (const std::uint32_t parent = nodes_[index].parent; parent != kNone)
      ends_[parent] = std::max(ends_[parent], ends_[index]);
  }
}

Line TreeLines::head_of(const Line& parent, std::uint32_t index) const {
  const CallchainNode& node = nodes_[index];
  // In flat mode several paths can start with the same frame, so the index keeps their ids apart.
  const auto layout = table_.summary().style.call_graph.layout;
  const bool is_flat = layout == CallGraphOptions::Layout::flat || layout == CallGraphOptions::Layout::folded;
  const LineId above = is_flat ? parent.id + index : parent.id;
  // A single root starts open, because closed it would only repeat its entry.
  const bool is_lone_root = index == 0 && node.total().period == tree_.period;
  const Frame first = callchain_.frame(index, 0);
  return {.id = line_id(line_id(above, first.dso), table_.frame_text(first)),
          .entry = parent.entry,
          .node = index,
          .frame = 0,
          .opens = node.nr_frames == 1 && node.nr_children == 0 ? Line::Opens::kNever
                   : is_lone_root                               ? Line::Opens::kAtFirst
                                                                : Line::Opens::kWithAll,
          .tree = shared_from_this()};
}

std::vector<Line> TreeLines::children(const Line& parent) const {
  const bool is_top = parent.node == kNone;
  std::vector<Line> lines;
  for (std::uint32_t frame = 1; !is_top && frame < nodes_[parent.node].nr_frames; ++frame)
    lines.push_back(
        {line_id(parent.id, frame), parent.entry, parent.node, frame, Line::Opens::kNever, 0, parent.tree});
  const std::size_t end = is_top ? nodes_.size() : ends_[parent.node];
  for (std::uint32_t index = is_top ? 0 : parent.node + 1; index < end; index = ends_[index])
    lines.push_back(head_of(parent, index));
  if (is_top && tree_.faded.hit.period != 0)
    lines.push_back(
        {.id = line_id(parent.id, kFadedCallers), .entry = parent.entry, .tree = shared_from_this()});
  return lines;
}

std::string TreeLines::text(const Line& line, char mark, std::uint32_t level) const {
  const bool is_faded = line.node == kNone;
  const CallchainNode& node = is_faded ? tree_.faded : nodes_[line.node];
  const std::string amount = table_.amount_text(node);
  std::string name =
      is_faded ? std::string(kFadedCallers) : table_.frame_text(callchain_.frame(line.node, line.frame));
  if (table_.summary().style.call_graph.branches && !is_faded)
    name += to_text(callchain_.branch(line.node, line.frame));
  return fmt::format("{:{}}{} {:{}} {}", "", kLevelIndent * (level + node.depth + 1), mark,
                     is_faded || line.frame == 0 ? amount : "", amount.size(), name);
}

std::optional<std::string_view> TreeLines::dso(const Line& line) const {
  return line.node != kNone ? std::optional(callchain_.frame(line.node, line.frame).dso) : std::nullopt;
}

}  // namespace cli
