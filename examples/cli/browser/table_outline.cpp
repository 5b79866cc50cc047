#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <perfhist/text.hpp>

#include "browser/tree_lines.hpp"

namespace cli {
namespace {

/// Entries in a table, which open to the next level of a hierarchy or to their trees.
class TableOutline final : public Outline {
 public:
  TableOutline(std::unique_ptr<const ReportTable> table, std::span<const Profile> profiles)
      : table_(std::move(table)),
        title_(summary_.unpaired
                   ? printable(fmt::format("'{}' of {}: {} {}", summary_.name, profiles[summary_.side].name,
                                           to_text(*summary_.unpaired), profiles[0].name))
                   : outline_title(summary_.name, summary_.visible, summary_.unit)) {}

  std::string title() const override { return title_; }
  std::string header() const override { return "  " + table_->header_text(); }

  std::vector<std::size_t> column_starts() const override {
    std::vector<std::size_t> starts = table_->column_starts();
    starts.at(0) = 0;
    return starts;
  }

  std::vector<Line> children(const Line* parent) override {
    if (parent != nullptr && table_->place(parent->entry).nr_children == 0) {
      const std::shared_ptr<const TreeLines> tree = tree_of(parent->entry);
      return tree ? tree->children(*parent) : std::vector<Line>();
    }
    const std::vector<std::uint32_t>& entries = summary_.entries;
    const std::uint32_t above = parent != nullptr ? parent->entry : kNone;
    std::vector<Line> lines;
    for (auto at = parent != nullptr ? std::ranges::upper_bound(entries, above) : entries.begin();
         at != entries.end();) {
      const HistPlace place = table_->place(*at);
      if (place.parent != above) break;
      lines.push_back(line_of(*at, place, parent != nullptr ? parent->id : 0));
      at = place.nr_descendants == 0 ? at + 1 : std::ranges::upper_bound(entries, *at + place.nr_descendants);
    }
    return lines;
  }

  std::string text(const Line& line, char mark) const override {
    const std::uint32_t level = table_->place(line.entry).level;
    if (line.tree) return line.tree->text(line, mark, level);
    std::string text = "  " + table_->row_text(line.entry);
    text[kLevelIndent * level] = mark;
    return text;
  }

  std::optional<std::string_view> dso(const Line& line) const override {
    return line.tree ? line.tree->dso(line) : std::nullopt;
  }

  std::optional<HistKey> key(const Line& line, std::string_view name) const override {
    for (std::uint32_t key = 0; key < summary_.keys.size(); ++key) {
      if (summary_.keys[key].name == name && summary_.keys[key].level <= table_->place(line.entry).level)
        return table_->key(line.entry, key);
    }
    return {};
  }

 private:
  Line line_of(std::uint32_t entry, const HistPlace& place, LineId parent) const {
    const double percent = table_->percent(entry);
    Line line{.id = parent, .entry = entry, .percent = table_->change(entry).value_or(percent)};
    for (std::uint32_t key = 0; key < summary_.keys.size(); ++key) {
      if (summary_.keys[key].level != place.level) continue;
      const HistKey value = table_->key(entry, key);
      line.id = line_id(line_id(line.id, value.text), static_cast<std::uint64_t>(value.number) * 8 +
                                                          static_cast<std::uint64_t>(value.mode));
      if (!value.path.empty()) line.id = line_id(line.id, value.path);
    }
    if (place.nr_children > 0) {
      line.opens = Line::Opens::kWithAll;
    } else if (call_graph_.layout != CallGraphOptions::Layout::none) {
      // As in perf, "open all" skips the trees of entries under the threshold.
      line.opens =
          std::abs(percent) < call_graph_.threshold ? Line::Opens::kOnlyByItself : Line::Opens::kWithAll;
    }
    return line;
  }

  // The threshold is scaled by the entry's share, so that a small entry still has a tree.
  std::shared_ptr<const TreeLines> tree_of(std::uint32_t entry) {
    if (auto known = trees_[entry].lock()) return known;
    double threshold = call_graph_.threshold.value_or(0);
    if (call_graph_.layout != CallGraphOptions::Layout::fractal)
      threshold *= std::min(1.0, std::abs(table_->percent(entry)) / 100);
    std::optional<ReportTable::Tree> tree = take(table_->create_tree(entry, threshold));
    if (!tree) return nullptr;
    auto lines = std::make_shared<const TreeLines>(*table_, *std::move(tree));
    trees_[entry] = lines;
    return lines;
  }

  std::unique_ptr<const ReportTable> table_;
  const ReportTable::Summary& summary_ = table_->summary();
  const CallGraphOptions& call_graph_ = summary_.style.call_graph;
  std::string title_;
  std::map<std::uint32_t, std::weak_ptr<const TreeLines>> trees_;
};

}  // namespace

std::string outline_title(std::string_view event, const Weight& total, std::string_view unit) {
  return fmt::format("Samples: {} of '{}', Event count: {}", total.count, printable(event),
                     period_text(total.period, unit));
}

std::unique_ptr<Outline> table_outline(std::unique_ptr<const ReportTable> table,
                                       std::span<const Profile> profiles) {
  return std::make_unique<TableOutline>(std::move(table), profiles);
}

}  // namespace cli
