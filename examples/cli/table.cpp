#include "table.hpp"

#include <algorithm>

#include "names.hpp"
#include "numbers.hpp"
#include "printable.hpp"

namespace cli {
namespace {

constexpr std::size_t kTimeWidth = 12;
constexpr std::string_view kNoIpc = "-      -            ";

std::size_t padding(std::size_t used, std::size_t width) { return width - std::min(used, width); }

}  // namespace

Table::Table(const Hists& hists, std::span<const Column> columns, std::span<const std::uint32_t> entries,
             std::string_view separator)
    : hists_(hists), separator_(separator) {
  for (const Column& column : columns) {
    if (column.kind == Column::Kind::kKey) {
      layouts_.push_back(lay_out_key(column, entries));
      continue;
    }
    std::string header = column.header;
    if (column.figure != nullptr) header.insert(0, padding(header.size(), column.figure->width), ' ');
    layouts_.push_back({.column = column, .header = header, .width = header.size()});
  }
}

Table::Layout Table::lay_out_key(const Column& column, std::span<const std::uint32_t> entries) const {
  const ph_sort_key key = hists_.sort_key(column.key);
  Layout layout{.column = column, .key_type = key.type};
  const std::string_view header = key.header;
  const std::size_t indent = key.type == PH_KEY_THREAD ? padding(header.find(':'), kThreadIdWidth) : 0;
  layout.header.assign(indent, ' ');
  const std::size_t header_width = indent + append_printable(layout.header, header);
  mask_separator(layout.header, indent);

  layout.width = std::max(header_width, key.type == PH_KEY_TIME ? kTimeWidth : 0);
  std::string cell;
  for (const std::uint32_t entry : entries) {
    cell.clear();
    layout.width = std::max(layout.width, append_key(cell, key.type, hists_.key(entry, column.key)));
  }
  layout.header.append(layout.width - header_width, ' ');
  return layout;
}

void Table::print_header(Output& out) const {
  std::string names = "# ", rules = "# ";
  for (const Layout& layout : layouts_) {
    const std::string_view before = &layout == &layouts_.front() ? "" : gap();
    names.append(before).append(layout.header);
    rules.append(before).append(layout.width, '.');
  }
  out.line(names);
  if (!separator_.empty()) return;
  out.line(rules);
  out.line("#");
}

void Table::print_row(Output& out, std::uint32_t entry, const ph_hist_value& value) const {
  std::string& text = out.text();
  for (const Layout& layout : layouts_) {
    if (separator_.empty() || &layout != &layouts_.front()) text += gap();
    switch (layout.column.kind) {
      case Column::Kind::kFigure:
      case Column::Kind::kUnavailable: append_figure(text, layout, value); break;
      case Column::Kind::kKey: append_key_cell(text, layout, entry); break;
      case Column::Kind::kIpc: text += kNoIpc; break;
    }
  }
  out.line();
}

void Table::append_figure(std::string& text, const Layout& layout, const ph_hist_value& value) const {
  const Figure& figure = *layout.column.figure;
  const std::size_t start = text.size();
  if (!separator_.empty()) text += ' ';
  if (layout.column.kind == Column::Kind::kUnavailable) {
    text += "N/A";
  } else if (figure.is_share) {
    append_percent(text, value.*figure.member, hists_.info().base);
  } else {
    append_integer(text, value.*figure.member);
  }
  text.insert(separator_.empty() ? start : text.size(), padding(text.size() - start, layout.width), ' ');
}

void Table::append_key_cell(std::string& text, const Layout& layout, std::uint32_t entry) const {
  const std::size_t start = text.size();
  const std::size_t width = append_key(text, layout.key_type, hists_.key(entry, layout.column.key));
  mask_separator(text, start);
  const bool ends_row = &layout == &layouts_.back() && layout.key_type == PH_KEY_SYMBOL;
  if (!ends_row) text.append(padding(width, layout.width), ' ');
}

// As in perf, the separator's first character becomes a dot inside a cell, so a row always splits right.
void Table::mask_separator(std::string& text, std::size_t start) const {
  if (separator_.empty()) return;
  const auto continues_character = [](char byte) { return (byte & 0xc0) == 0x80; };
  const std::string_view character(
      separator_.begin(), std::find_if_not(separator_.begin() + 1, separator_.end(), continues_character));
  for (std::size_t at = start; (at = text.find(character, at)) != text.npos; ++at) {
    text.replace(at, character.size(), 1, '.');
  }
}

}  // namespace cli
