#pragma once
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "perfhist/report_table.hpp"
#include "perfhist/sort_key.hpp"
#include "write/base/analysis.hpp"
#include "write/base/output.hpp"

namespace PERFHIST_NAMESPACE::write {

struct TableColumn {
  std::string header;
  std::size_t width = 0;   ///< The minimum. A text column grows to fit all but very long cells.
  bool is_figure = false;  ///< A figure is aligned right, and shown on every level of a hierarchy.
  std::uint32_t level = 0;
  bool is_ragged = false;  ///< The column is not padded when it ends a row.
  /// Appends an entry's cell, which must be safe for a terminal, and returns the cell's width in columns.
  std::function<std::size_t(std::string&, std::uint32_t entry)> append;
};

/// Appends an entry's cell, which must be printable text.
using AppendCell = std::function<void(std::string&, std::uint32_t entry)>;

TableColumn figure_column(std::string header, std::size_t width, const AppendCell& append);
TableColumn text_column(std::string header, const AppendCell& append);
TableColumn key_column(const SortKey& key, const std::function<HistKey(std::uint32_t entry)>& value);

/// A header and rows in the layout of `perf report --stdio`.
class TextTable {
 public:
  /// Makes the columns wide enough for `entries`. A `separator` replaces the blanks between columns, and must
  /// outlive the table. With several levels, `level_of_entry` gives each entry's level. Up to `jobs` threads
  /// call the columns at once. A cell that is wider than `widest` pushes the rest of its own row to the
  /// right, as to pad every row for it would print quadratically much.
  TextTable(std::vector<TableColumn> columns, std::span<const std::uint32_t> entries,
            std::string_view separator, std::uint32_t nr_levels = 1,
            std::function<std::uint32_t(std::uint32_t entry)> level_of_entry = {}, std::uint32_t jobs = 1,
            std::size_t widest = 256);

  void print_header(Output& out) const;
  /// The names of the columns, in line with the rows.
  std::string header_line() const;
  /// Where each column starts in that line. The keys of a hierarchy count as one column.
  std::vector<std::size_t> column_starts() const;
  void append_row(std::string& text, std::uint32_t entry) const;
  void print_row(Output& out, std::uint32_t entry) const {
    append_row(out.text(), entry);
    out.line();
  }
  void print_rows(Output& out, std::span<const std::uint32_t> entries, std::uint32_t jobs) const;
  /// In a hierarchy: a line of text in place of the children of `parent`.
  void print_note(Output& out, std::uint32_t parent, std::string_view note) const;

 private:
  /// The names of the figures, and of the keys.
  std::pair<std::string, std::string> level_header() const;
  std::string padded_header(const TableColumn& column) const;
  void mask_separator(std::string& text, std::size_t start) const;
  std::uint32_t level_of(std::uint32_t entry) const { return indent_ != 0 ? level_of_(entry) : 0; }
  std::string_view gap() const { return separator_.empty() ? "  " : separator_; }

  std::vector<TableColumn> columns_;
  std::string_view separator_;
  std::function<std::uint32_t(std::uint32_t)> level_of_;
  std::size_t indent_;  ///< The indent of a hierarchy's deepest level; also the gap between figures and keys.
};

}  // namespace PERFHIST_NAMESPACE::write
