#include "browser/entry_outline.hpp"

#include <algorithm>

namespace cli {

void EntryOutline::list(const HistsView& view, const Hists& hists, std::vector<TableColumn> columns,
                        std::vector<std::uint32_t> entries) {
  view_ = &view;
  entries_ = std::move(entries);
  table_ = std::make_unique<Table>(std::move(columns), entries_, "", hists.info().nr_levels,
                                   [this](std::uint32_t entry) { return place_of(entry).level; });
  for (std::uint32_t key = 0; key < hists.info().nr_keys; ++key) keys_.push_back(hists.sort_key(key));
}

std::vector<std::size_t> EntryOutline::column_starts() const {
  std::vector<std::size_t> starts = table_->column_starts();
  starts.at(0) = 0;
  return starts;
}

Line EntryOutline::line_of(std::uint32_t entry, const ph_hist_entry& place, LineId parent) const {
  Line line{.id = parent, .entry = entry, .percent = heat_of(entry)};
  for (std::uint32_t key = 0; key < keys_.size(); ++key) {
    if (keys_[key].level != place.level) continue;
    const ph_hist_key value = key_of(entry, {}, key);
    line.id =
        line_id(line_id(line.id, value.text), static_cast<std::uint64_t>(value.number) * 8 + value.mode);
    if (*value.path != '\0') line.id = line_id(line.id, value.path);
  }
  if (place.nr_children > 0) {
    line.opens = Line::Opens::kWithAll;
  } else if (view_->callchains()) {
    // As in perf, "open all" skips the trees of entries under the threshold.
    const bool is_small = std::abs(percent_of_all(entry)) < view_->settings().callchain.threshold;
    line.opens = is_small ? Line::Opens::kOnlyByItself : Line::Opens::kWithAll;
  }
  return line;
}

// The threshold is scaled by the entry's share, so that a small entry still has a tree.
std::shared_ptr<const TreeLines> EntryOutline::tree_of(std::uint32_t entry) {
  if (auto known = trees_[entry].lock()) return known;
  ph_callchain_opts opts = view_->settings().callchain.opts();
  if (opts.mode != PH_CALLCHAIN_FRACTAL)
    opts.min_percent *= std::min(1.0, std::abs(percent_of_all(entry)) / 100);
  std::shared_ptr<const TreeLines> tree = create_tree(entry, opts);
  trees_[entry] = tree;
  return tree;
}

std::vector<Line> EntryOutline::children(const Line* parent) {
  if (parent != nullptr && place_of(parent->entry).nr_children == 0) {
    const std::shared_ptr<const TreeLines> tree = tree_of(parent->entry);
    return tree ? tree->children(*parent) : std::vector<Line>();
  }
  // Entries are numbered depth first.
  const std::uint32_t above = parent != nullptr ? parent->entry : PH_NONE;
  std::vector<Line> lines;
  for (auto at = parent != nullptr ? std::ranges::upper_bound(entries_, above) : entries_.begin();
       at != entries_.end();) {
    const ph_hist_entry place = place_of(*at);
    if (place.parent != above) break;
    lines.push_back(line_of(*at, place, parent != nullptr ? parent->id : 0));
    at = place.nr_descendants == 0 ? at + 1 : std::ranges::upper_bound(entries_, *at + place.nr_descendants);
  }
  return lines;
}

std::string EntryOutline::text(const Line& line, char mark) const {
  const std::uint32_t level = place_of(line.entry).level;
  if (line.tree) return line.tree->text(line, mark, level);
  std::string text = "  ";
  table_->append_row(text, line.entry);
  text[kLevelIndent * level] = mark;
  return text;
}

std::optional<ph_hist_key> EntryOutline::key(const Line& line, std::string_view name) const {
  for (std::uint32_t key = 0; key < keys_.size(); ++key) {
    if (keys_[key].name == name && keys_[key].level <= place_of(line.entry).level)
      return key_of(line.entry, keys_[key], key);
  }
  return {};
}

}  // namespace cli
