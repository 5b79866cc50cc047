#pragma once
#include <span>
#include <string>
#include <vector>

#include "fields.hpp"
#include "output.hpp"

namespace cli {

/// The header and rows of one hists, in the layout of `perf report --stdio`.
class Table {
 public:
  /// Makes the columns wide enough for `entries`. A `separator` stands in place of the blanks between
  /// columns. It and the hists must outlive the table.
  Table(const Hists& hists, std::span<const Column> columns, std::span<const std::uint32_t> entries,
        std::string_view separator);

  void print_header(Output& out) const;
  void print_row(Output& out, std::uint32_t entry, const ph_hist_value& value) const;
  /// In a hierarchy: a line of text in place of the children of `parent`.
  void print_note(Output& out, std::uint32_t parent, std::string_view note) const;

 private:
  struct Layout {
    Column column;
    std::uint32_t key_type = PH_KEY_TEXT;
    std::uint32_t level = 0;
    std::string header;  ///< Padded to `width`.
    std::size_t width = 0;
  };

  void print_level_header(Output& out) const;
  Layout lay_out_key(const Column& column, std::span<const std::uint32_t> entries) const;
  void append_figure(std::string& text, const Layout& layout, const ph_hist_value& value) const;
  void append_key_cell(std::string& text, const Layout& layout, std::uint32_t entry) const;
  void mask_separator(std::string& text, std::size_t start) const;
  std::string_view gap() const { return separator_.empty() ? "  " : separator_; }

  const Hists& hists_;
  std::string_view separator_;
  std::vector<Layout> layouts_;
  std::size_t indent_;  ///< Of the lowest level of a hierarchy. It also stands between figures and keys.
};

}  // namespace cli
