#include "write/text/table.hpp"

#include <algorithm>
#include <iterator>
#include <utility>

#include "write/base/in_order.hpp"
#include "write/base/printable.hpp"
#include "write/text/names.hpp"

namespace PERFHIST_NAMESPACE::write {
namespace {

constexpr std::size_t kTimeWidth = 12;

std::size_t padding(std::size_t used, std::size_t width) { return width - std::min(used, width); }

// Threads share the rows of a long table in chunks.
constexpr std::size_t kChunkSize = 128;
std::size_t nr_chunks(std::span<const std::uint32_t> entries) {
  return (entries.size() + kChunkSize - 1) / kChunkSize;
}
std::span<const std::uint32_t> chunk_of(std::span<const std::uint32_t> entries, std::size_t chunk) {
  return entries.subspan(chunk * kChunkSize, std::min(kChunkSize, entries.size() - chunk * kChunkSize));
}

}  // namespace

TableColumn figure_column(std::string header, std::size_t width, const AppendCell& append) {
  return {.header = std::move(header),
          .width = width,
          .is_figure = true,
          .append = [append](std::string& text, std::uint32_t entry) {
            const std::size_t start = text.size();
            append(text, entry);
            return text.size() - start;
          }};
}

TableColumn text_column(std::string header, const AppendCell& append) {
  return {.header = std::move(header), .append = [append](std::string& text, std::uint32_t entry) {
            const std::size_t start = text.size();
            append(text, entry);
            return terminal_width(std::string_view(text).substr(start));
          }};
}

TableColumn key_column(const SortKey& key, const std::function<HistKey(std::uint32_t entry)>& value) {
  const std::string_view header = key.header;
  TableColumn column{
      .header = std::string(key.type == KeyType::thread ? padding(header.find(':'), kThreadIdWidth) : 0, ' '),
      .width = key.type == KeyType::time ? kTimeWidth : 0,
      .level = key.level,
      .is_ragged = key.type == KeyType::symbol,
      .append = [value, type = key.type](std::string& text, std::uint32_t entry) {
        return append_key(text, type, value(entry));
      }};
  append_printable(column.header, header);
  return column;
}

TextTable::TextTable(std::vector<TableColumn> columns, std::span<const std::uint32_t> entries,
                     std::string_view separator, std::uint32_t nr_levels,
                     std::function<std::uint32_t(std::uint32_t)> level_of_entry, std::uint32_t jobs,
                     std::size_t widest)
    : separator_(separator), level_of_(std::move(level_of_entry)), indent_(kLevelIndent * (nr_levels - 1)) {
  for (TableColumn& column : columns) {
    column.width = std::max(column.width, std::min(terminal_width(column.header), widest));
    if (!column.is_figure) mask_separator(column.header, column.header.find_first_not_of(' '));
  }
  const auto measure = [&](std::size_t chunk) {
    std::vector<std::size_t> widths(columns.size());
    std::string cells;
    for (const std::uint32_t entry : chunk_of(entries, chunk)) {
      cells.clear();
      const std::uint32_t level = level_of(entry);
      for (std::size_t index = 0; index < columns.size(); ++index) {
        if (columns[index].is_figure || columns[index].level != level) continue;
        const std::size_t width = columns[index].append(cells, entry);
        if (width <= widest) widths[index] = std::max(widths[index], width);
      }
    }
    return widths;
  };
  in_order(nr_chunks(entries), jobs, measure, [&](const std::vector<std::size_t>& widths) {
    for (std::size_t index = 0; index < columns.size(); ++index)
      columns[index].width = std::max(columns[index].width, widths[index]);
  });
  // In a hierarchy, all figures come before the keys.
  std::ranges::copy_if(columns, std::back_inserter(columns_),
                       [&](const TableColumn& c) { return indent_ == 0 || c.is_figure; });
  std::ranges::copy_if(columns, std::back_inserter(columns_),
                       [&](const TableColumn& c) { return indent_ != 0 && !c.is_figure; });
}

std::string TextTable::padded_header(const TableColumn& column) const {
  const std::string blanks(padding(terminal_width(column.header), column.width), ' ');
  return std::string(&column == &columns_.front() ? "" : gap()) +
         (column.is_figure ? blanks + column.header : column.header + blanks);
}

std::pair<std::string, std::string> TextTable::level_header() const {
  std::string figures(separator_.empty() ? indent_ : 0, ' '), keys;
  std::uint32_t level = 0;
  for (const TableColumn& column : columns_) {
    if (column.is_figure) {
      figures += padded_header(column);
    } else {
      keys += keys.empty() ? "" : std::exchange(level, column.level) == column.level ? "+" : " / ";
      keys.append(column.header, std::min(column.header.find_first_not_of(' '), column.header.size()));
    }
  }
  return {figures, keys};
}

std::string TextTable::header_line() const {
  std::string names = "  ";
  if (indent_ != 0) return names + level_header().first + std::string(gap()) + level_header().second;
  for (const TableColumn& column : columns_) names += padded_header(column);
  return names;
}

std::vector<std::size_t> TextTable::column_starts() const {
  std::vector<std::size_t> starts;
  std::size_t start = gap().size() + indent_;
  for (const TableColumn& column : columns_) {
    starts.push_back(start);
    if (indent_ != 0 && !column.is_figure) break;
    start += column.width + gap().size();
  }
  return starts;
}

void TextTable::print_header(Output& out) const {
  out.line(header_line().replace(0, 1, "#"));
  if (!separator_.empty()) return;
  std::string rules = "#";
  if (indent_ != 0) {
    rules += " " + std::string(level_header().first.size(), '.') + "  " +
             std::string(level_header().second.size(), '.');
  } else {
    for (const TableColumn& column : columns_)
      rules.append(&column == &columns_.front() ? " " : gap()).append(column.width, '.');
  }
  out.line(rules + "\n#");
}

void TextTable::append_row(std::string& text, std::uint32_t entry) const {
  const std::uint32_t level = level_of(entry);
  text.append(kLevelIndent * level, ' ');
  std::size_t before_keys = separator_.empty() ? indent_ : 0;
  for (const TableColumn& column : columns_) {
    if (!column.is_figure && column.level != level) continue;
    if (!column.is_figure) text.append(std::exchange(before_keys, 0), ' ');
    if (separator_.empty() || &column != &columns_.front()) text += gap();
    const std::size_t start = text.size();
    if (column.is_figure) {
      if (!separator_.empty()) text += ' ';
      column.append(text, entry);
      text.insert(separator_.empty() ? start : text.size(), padding(text.size() - start, column.width), ' ');
    } else {
      const std::size_t width = column.append(text, entry);
      mask_separator(text, start);
      if (&column != &columns_.back() || !column.is_ragged) text.append(padding(width, column.width), ' ');
    }
  }
}

void TextTable::print_rows(Output& out, std::span<const std::uint32_t> entries, std::uint32_t jobs) const {
  const auto spell = [&](std::size_t chunk) {
    std::string text;
    for (const std::uint32_t entry : chunk_of(entries, chunk)) {
      append_row(text, entry);
      text += '\n';
    }
    text.pop_back();
    return text;
  };
  in_order(nr_chunks(entries), jobs, spell, [&](const std::string& text) { out.line(text); });
}

void TextTable::print_note(Output& out, std::uint32_t parent, std::string_view note) const {
  std::size_t margin = kLevelIndent * (level_of(parent) + 1) + indent_ + gap().size();
  for (const TableColumn& column : columns_) margin += column.is_figure ? gap().size() + column.width : 0;
  out.text().append(margin, ' ');
  out.line(note);
}

// As in perf, the separator's first character becomes a dot inside a cell, so a row always splits right.
void TextTable::mask_separator(std::string& text, std::size_t start) const {
  if (separator_.empty()) return;
  const std::string_view character = separator_.substr(0, character_length(separator_));
  for (std::size_t at = start; (at = text.find(character, at)) != text.npos; ++at) {
    text.replace(at, character.size(), 1, '.');
  }
}

}  // namespace PERFHIST_NAMESPACE::write
