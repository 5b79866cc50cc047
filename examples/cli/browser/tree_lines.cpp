#include "browser/tree_lines.hpp"

#include <fmt/core.h>

#include "report/model/comparison.hpp"
#include "report/text/callchain_text.hpp"
#include "report/text/names.hpp"
#include "report/text/table.hpp"

namespace cli {

TreeLines::TreeLines(Callchain tree, const CallchainSettings& settings, const ph_hist_value& entry,
                     const ph_hists_info& info)
    : tree_(std::move(tree)),
      settings_(settings),
      faded_{.hit = entry.faded_period,
             .hit_count = entry.faded_count,
             .base = settings.opts().mode == PH_CALLCHAIN_FRACTAL ? entry.children_period : info.base},
      entry_period_(entry.children_period),
      scale_(info.scale),
      ends_(tree_.nr_nodes()) {
  for (std::uint32_t index = tree_.nr_nodes(); index-- > 0;) {
    ends_[index] = std::max(ends_[index], index + 1);
    if (const std::uint32_t parent = tree_.node(index).parent; parent != PH_NONE)
      ends_[parent] = std::max(ends_[parent], ends_[index]);
  }
}

Line TreeLines::head_of(const Line& parent, std::uint32_t index) const {
  const ph_callchain_node node = tree_.node(index);
  // In flat mode several paths can start with the same frame, so the index keeps their ids apart.
  const LineId above = settings_.opts().mode == PH_CALLCHAIN_FLAT ? parent.id + index : parent.id;
  // A single root starts open, because closed it would only repeat its entry.
  const bool is_lone_root = index == 0 && node.hit + node.children_hit == entry_period_;
  return {.id = line_id(line_id(above, tree_.frame(index, 0).dso), name_of(index, 0)),
          .entry = parent.entry,
          .node = index,
          .frame = 0,
          .opens = node.nr_frames == 1 && node.nr_children == 0 ? Line::Opens::kNever
                   : is_lone_root                               ? Line::Opens::kAtFirst
                                                                : Line::Opens::kWithAll,
          .tree = shared_from_this()};
}

std::vector<Line> TreeLines::children(const Line& parent) const {
  const bool is_top = parent.node == PH_NONE;
  std::vector<Line> lines;
  for (std::uint32_t frame = 1; !is_top && frame < tree_.node(parent.node).nr_frames; ++frame)
    lines.push_back(
        {line_id(parent.id, frame), parent.entry, parent.node, frame, Line::Opens::kNever, 0, parent.tree});
  const std::uint32_t end = is_top ? tree_.nr_nodes() : ends_[parent.node];
  for (std::uint32_t index = is_top ? 0 : parent.node + 1; index < end; index = ends_[index])
    lines.push_back(head_of(parent, index));
  if (is_top && faded_.hit != 0)
    lines.push_back(
        {.id = line_id(parent.id, kFadedCallers), .entry = parent.entry, .tree = shared_from_this()});
  return lines;
}

std::string TreeLines::name_of(std::uint32_t node, std::uint32_t frame) const {
  const bool is_by_name = settings_.value == CallchainSettings::Value::kChange;
  std::string name;
  append_frame(name, is_by_name ? shown_by_name(tree_.frame(node, frame)) : tree_.frame(node, frame),
               settings_.key());
  return name;
}

std::string TreeLines::amount_of(const ph_callchain_node& node) const {
  const std::int64_t period = node.hit + node.children_hit;
  switch (settings_.value) {
    case CallchainSettings::Value::kPeriod: return std::to_string(unscaled(period, scale_));
    case CallchainSettings::Value::kCount:
      return std::to_string(unscaled(node.hit_count + node.children_hit_count, scale_));
    case CallchainSettings::Value::kChange: return fmt::format("({:+.2f}%)", change_of(node));
    default: return fmt::format("{:.2f}%", percent_of(period, node.base));
  }
}

std::string TreeLines::text(const Line& line, char mark, std::uint32_t level) const {
  const bool is_faded = line.node == PH_NONE;
  const ph_callchain_node node = is_faded ? faded_ : tree_.node(line.node);
  const std::string amount = amount_of(node);
  std::string name = is_faded ? std::string(kFadedCallers) : name_of(line.node, line.frame);
  if (settings_.branches && !is_faded) append_branch_stats(name, tree_.branch(line.node, line.frame));
  return fmt::format("{:{}}{} {:{}} {}", "", kLevelIndent * (level + node.depth + 1), mark,
                     is_faded || line.frame == 0 ? amount : "", amount.size(), name);
}

const char* TreeLines::dso(const Line& line) const {
  return line.node != PH_NONE ? tree_.frame(line.node, line.frame).dso : nullptr;
}

}  // namespace cli
