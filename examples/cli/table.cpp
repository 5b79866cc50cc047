#include "table.hpp"

#include <algorithm>
#include <iterator>
#include <utility>

#include "names.hpp"
#include "numbers.hpp"
#include "printable.hpp"

namespace cli {
namespace {

constexpr std::size_t kLevelIndent = 3;
constexpr std::size_t kTimeWidth = 12;
constexpr std::string_view kNoIpc = "-      -            ";

std::size_t padding(std::size_t used, std::size_t width) { return width - std::min(used, width); }

}  // namespace

Table::Table(const Hists& hists, std::span<const Column> columns, std::span<const std::uint32_t> entries,
             std::string_view separator)
    : hists_(hists), separator_(separator), indent_(kLevelIndent * (hists.info().nr_levels - 1)) {
  for (const Column& column : columns) {
    if (column.kind == Column::Kind::kKey) {
      layouts_.push_back(lay_out_key(column, entries));
      continue;
    }
    std::string header = column.header;
    if (column.figure != nullptr) header.insert(0, padding(header.size(), column.figure->width), ' ');
    layouts_.push_back({.column = column, .header = header, .width = header.size()});
  }
  if (indent_ == 0) return;
  const std::vector<Layout> listed = std::exchange(layouts_, {});
  for (const bool keys : {false, true}) {
    std::ranges::copy_if(listed, std::back_inserter(layouts_), [&](const Layout& layout) {
      return (layout.column.kind == Column::Kind::kKey) == keys;
    });
  }
}

Table::Layout Table::lay_out_key(const Column& column, std::span<const std::uint32_t> entries) const {
  const ph_sort_key key = hists_.sort_key(column.key);
  Layout layout{.column = column, .key_type = key.type, .level = key.level};
  const std::string_view header = key.header;
  const std::size_t indent = key.type == PH_KEY_THREAD ? padding(header.find(':'), kThreadIdWidth) : 0;
  layout.header.assign(indent, ' ');
  const std::size_t header_width = indent + append_printable(layout.header, header);
  mask_separator(layout.header, indent);

  layout.width = std::max(header_width, key.type == PH_KEY_TIME ? kTimeWidth : 0);
  std::string cell;
  for (const std::uint32_t entry : entries) {
    if (indent_ != 0 && hists_.entry(entry).level != key.level) continue;
    cell.clear();
    layout.width = std::max(layout.width, append_key(cell, key.type, hists_.key(entry, column.key)));
  }
  layout.header.append(layout.width - header_width, ' ');
  return layout;
}

void Table::print_level_header(Output& out) const {
  std::string figures(separator_.empty() ? indent_ : 0, ' '), keys;
  std::uint32_t level = 0;
  for (const Layout& layout : layouts_) {
    const std::size_t start = layout.header.find_first_not_of(' ');
    if (layout.column.kind != Column::Kind::kKey) {
      figures.append(&layout == &layouts_.front() ? "" : gap()).append(layout.header);
    } else if (start != std::string::npos) {
      keys += keys.empty() ? "" : std::exchange(level, layout.level) == layout.level ? "+" : " / ";
      keys.append(layout.header, start, layout.header.find_last_not_of(' ') + 1 - start);
    }
  }
  out.line("# " + figures + std::string(gap()) + keys);
  if (separator_.empty())
    out.line("# " + std::string(figures.size(), '.') + "  " + std::string(keys.size(), '.') + "\n#");
}

void Table::print_note(Output& out, std::uint32_t parent, std::string_view note) const {
  std::size_t margin = kLevelIndent * (hists_.entry(parent).level + 1) + indent_ + gap().size();
  for (const Layout& layout : layouts_)
    margin += layout.column.kind != Column::Kind::kKey ? gap().size() + layout.width : 0;
  out.text().append(margin, ' ');
  out.line(note);
}

void Table::print_header(Output& out) const {
  if (indent_ != 0) return print_level_header(out);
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
  const std::uint32_t level = indent_ != 0 ? hists_.entry(entry).level : 0;
  text.append(kLevelIndent * level, ' ');
  std::size_t before_keys = separator_.empty() ? indent_ : 0;
  for (const Layout& layout : layouts_) {
    if (layout.column.kind == Column::Kind::kKey) {
      if (layout.level != level) continue;
      text.append(std::exchange(before_keys, 0), ' ');
    }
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
    append_integer(text, unscaled(value.*figure.member, hists_.info().scale));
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
