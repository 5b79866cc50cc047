#include <fmt/core.h>

#include <map>
#include <unordered_set>

#include "browser/outline.hpp"
#include "report/base/numbers.hpp"
#include "report/base/printable.hpp"
#include "report/text/callchain_text.hpp"
#include "report/text/hists_text.hpp"
#include "report/text/names.hpp"

namespace cli {
namespace {

class HistsOutline : public Outline {
 public:
  HistsOutline(const HistsSettings& settings, std::span<const Event> members, std::uint32_t recorded,
               std::uint32_t order)
      : settings_(settings),
        view_(settings, recorded),
        listing_(view_, members, order),
        entries_(view_.shown_entries(listing_, listing_.size(),
                                     [&](std::uint32_t entry) { return percent(entry); })),
        table_(columns_of(listing_, view_), entries_, "", info().nr_levels,
               [this](std::uint32_t entry) { return listing_.entry(entry).level; }),
        ids_(listing_.size()) {
    for (std::uint32_t key = 0; key < info().nr_keys; ++key) keys_.push_back(listing_.hists().sort_key(key));
    std::unordered_set<LineId> taken;  // Two functions of an object may have one name.
    for (const std::uint32_t entry : entries_) {
      const ph_hist_entry place = listing_.entry(entry);
      std::string names;
      for (std::uint32_t key = 0; key < keys_.size(); ++key) {
        if (keys_[key].level == place.level)
          append_key(names += ' ', keys_[key].type, listing_.key(entry, {}, key));
      }
      ids_[entry] = line_id(place.parent != PH_NONE ? ids_[place.parent] : 0, names);
      while (!taken.insert(ids_[entry]).second) ++ids_[entry];
    }
  }

  std::string title() const override {
    return outline_title(listing_.name(), unscaled(info().visible_count, info().scale),
                         unscaled(info().visible_period, info().scale));
  }

  std::string header() const override { return "  " + table_.header_line(); }

  std::vector<Line> lines(const Folds& folds) override {
    std::vector<Line> lines;
    std::vector<Fold> above{folds.top()};  // By level.
    for (const std::uint32_t entry : entries_) {
      const ph_hist_entry place = listing_.entry(entry);
      if (place.level >= above.size()) continue;
      above.resize(place.level + 1);
      const bool has_tree = place.nr_children == 0 && view_.callchains();
      // As in perf, "open all" skips the trees of entries under the threshold, as there may be millions.
      const bool is_small = has_tree && std::abs(percent(entry)) < settings_.callchain.threshold;
      const Fold fold = folds.of(ids_[entry], is_small ? Fold::kClosed : above.back());
      const bool can_open = has_tree || place.nr_children > 0, is_open = can_open && fold != Fold::kClosed;
      lines.push_back({ids_[entry], place.parent != PH_NONE ? ids_[place.parent] : 0, entry, can_open,
                       is_open, percent(entry)});
      if (is_open) has_tree ? add_tree(lines, entry, folds, fold) : above.push_back(fold);
    }
    return lines;
  }

  std::string text(const Line& line) const override {
    if (!line.text.empty()) return line.text;
    std::string text = "  ";
    table_.append_row(text, line.entry);
    if (line.can_open) text[kLevelIndent * listing_.entry(line.entry).level] = line.is_open ? '-' : '+';
    return text;
  }

  std::optional<ph_hist_key> key(const Line& line, std::string_view name) const override {
    for (std::uint32_t key = 0; key < keys_.size(); ++key) {
      if (keys_[key].name == name && keys_[key].level <= listing_.entry(line.entry).level)
        return listing_.key(line.entry, keys_[key], key);
    }
    return {};
  }

 private:
  const ph_hists_info& info() const { return listing_.hists().info(); }
  double percent(std::uint32_t entry) const {
    return percent_of(listing_.value(entry).children_period, info().base);
  }

  /// The entry's callchains, cached. The threshold is scaled by the entry's share, so that a small entry
  /// still has a tree.
  const std::optional<Callchain>& tree_of(std::uint32_t entry) {
    if (const auto known = trees_.find(entry); known != trees_.end()) return known->second;
    ph_callchain_opts opts = settings_.callchain.opts();
    if (opts.mode != PH_CALLCHAIN_FRACTAL) opts.min_percent *= std::min(1.0, std::abs(percent(entry)) / 100);
    return trees_.emplace(entry, listing_.callchain(entry, opts)).first->second;
  }

  std::string amount_of(const ph_callchain_node& node) const {
    const std::int64_t period = node.hit + node.children_hit;
    switch (settings_.callchain.value) {
      case CallchainSettings::Value::kPeriod: return std::to_string(unscaled(period, info().scale));
      case CallchainSettings::Value::kCount:
        return std::to_string(unscaled(node.hit_count + node.children_hit_count, info().scale));
      default: return fmt::format("{:.2f}%", percent_of(period, node.base));
    }
  }

  void add_tree(std::vector<Line>& lines, std::uint32_t entry, const Folds& folds, Fold entry_fold) {
    const std::optional<Callchain>& tree = tree_of(entry);
    std::vector<std::pair<LineId, Fold>> above{{ids_[entry], entry_fold}};
    for (std::uint32_t index = 0; tree && index < tree->nr_nodes(); ++index) {
      const ph_callchain_node node = tree->node(index);
      if (node.depth >= above.size()) continue;
      above.resize(node.depth + 1);
      const std::size_t margin = kLevelIndent * (listing_.entry(entry).level + node.depth + 1);
      const std::string amount = amount_of(node);
      LineId id = above.back().first, head = 0;
      Fold fold = Fold::kClosed;
      for (std::uint32_t at = 0; at < node.nr_frames && (at == 0 || fold != Fold::kClosed); ++at) {
        const ph_frame frame = tree->frame(index, at);
        std::string name;
        append_frame(name, frame, settings_.callchain.key());
        Line line{line_id(line_id(id, frame.dso), name), at == 0 ? id : head, entry};
        // In flat mode several paths can start with the same frame, so the index keeps their ids apart.
        if (at == 0 && settings_.callchain.opts().mode == PH_CALLCHAIN_FLAT) line.id += index;
        id = line.id;
        if (at == 0) {
          fold = folds.of(head = id, above.back().second);
          // A single root starts open, because closed it would only repeat its entry.
          if (index == 0 && node.hit + node.children_hit == listing_.value(entry).children_period &&
              !folds.has(id))
            fold = std::max(fold, Fold::kOpen);
          line.can_open = node.nr_frames > 1 || node.nr_children > 0;
          line.is_open = line.can_open && fold != Fold::kClosed;
        }
        if (settings_.callchain.branches) append_branch_stats(name, tree->branch(index, at));
        line.text = fmt::format("{:{}}{} {:{}} {}", "", margin,
                                !line.can_open ? ' '
                                : line.is_open ? '-'
                                               : '+',
                                at == 0 ? amount : "", amount.size(), name);
        line.dso = frame.dso;
        lines.push_back(std::move(line));
      }
      if (fold != Fold::kClosed) above.emplace_back(id, fold);
    }
    add_faded(lines, entry);
  }

  void add_faded(std::vector<Line>& lines, std::uint32_t entry) const {
    const ph_hist_value value = listing_.value(entry);
    if (value.faded_period == 0) return;
    const bool is_fractal = settings_.callchain.opts().mode == PH_CALLCHAIN_FRACTAL;
    const ph_callchain_node faded{.hit = value.faded_period,
                                  .hit_count = value.faded_count,
                                  .base = is_fractal ? value.children_period : info().base};
    Line line{line_id(ids_[entry], kFadedCallers), ids_[entry], entry};
    line.text = fmt::format("{:{}}  {} {}", "", kLevelIndent * (listing_.entry(entry).level + 1),
                            amount_of(faded), kFadedCallers);
    lines.push_back(std::move(line));
  }

  const HistsSettings& settings_;
  HistsView view_;
  Listing listing_;
  std::vector<std::uint32_t> entries_;
  Table table_;
  std::vector<ph_sort_key> keys_;
  std::vector<LineId> ids_;  // By entry.
  std::map<std::uint32_t, std::optional<Callchain>> trees_;
};

}  // namespace

std::string outline_title(std::string_view event, std::int64_t count, std::int64_t period) {
  return fmt::format("Samples: {} of '{}', Event count: {}", count, printable(event), period);
}

std::unique_ptr<Outline> hists_outline(const HistsSettings& settings, std::span<const Event> members,
                                       std::uint32_t recorded, std::uint32_t group_order) {
  return std::make_unique<HistsOutline>(settings, members, recorded, group_order);
}

}  // namespace cli
