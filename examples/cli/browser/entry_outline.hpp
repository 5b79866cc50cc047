#pragma once
#include <map>

#include "browser/tree_lines.hpp"
#include "report/text/table.hpp"

namespace cli {

/// Entries in a table, which open to the next level of a hierarchy or to their trees.
class EntryOutline : public Outline {
 public:
  std::string header() const override { return "  " + table_->header_line(); }
  std::vector<std::size_t> column_starts() const override;
  std::vector<Line> children(const Line* parent) override;
  std::string text(const Line& line, char mark) const override;
  const char* dso(const Line& line) const override { return line.tree ? line.tree->dso(line) : nullptr; }
  std::optional<ph_hist_key> key(const Line& line, std::string_view name) const override;

 protected:
  /// Call it once the functions below can answer. `hists` describes the keys, and `view` must outlive this.
  void list(const HistsView& view, const Hists& hists, std::vector<TableColumn> columns,
            std::vector<std::uint32_t> entries);

  virtual ph_hist_entry place_of(std::uint32_t entry) const = 0;
  virtual ph_hist_key key_of(std::uint32_t entry, const ph_sort_key& described, std::uint32_t key) const = 0;
  virtual double percent_of_all(std::uint32_t entry) const = 0;
  /// The percentage that colours the entry's line.
  virtual double heat_of(std::uint32_t entry) const { return percent_of_all(entry); }
  /// Null if the entry has none.
  virtual std::shared_ptr<const TreeLines> create_tree(std::uint32_t entry,
                                                       const ph_callchain_opts& opts) const = 0;

 private:
  Line line_of(std::uint32_t entry, const ph_hist_entry& place, LineId parent) const;
  std::shared_ptr<const TreeLines> tree_of(std::uint32_t entry);

  const HistsView* view_ = nullptr;
  std::vector<std::uint32_t> entries_;
  std::unique_ptr<Table> table_;
  std::vector<ph_sort_key> keys_;
  std::map<std::uint32_t, std::weak_ptr<const TreeLines>> trees_;
};

}  // namespace cli
