#include "objects/dwarf/line_table.hpp"

#include <algorithm>
#include <utility>

namespace PERFHIST_NAMESPACE::objects::dwarf {
namespace {

/// The registers of the state machine that runs a line program.
struct LineRegisters {
  std::uint64_t address = 0, file = 1, line = 1, column = 0;

  LineTable::Row row() const {
    constexpr std::uint32_t kLastFile = (1U << 22) - 1, kLastColumn = (1U << 10) - 1;
    return {address, line <= INT32_MAX ? static_cast<std::uint32_t>(line) : 0,
            static_cast<std::uint32_t>(std::min<std::uint64_t>(file, kLastFile)) & kLastFile,
            static_cast<std::uint32_t>(column <= kLastColumn ? column : 0) & kLastColumn};
  }
};

}  // namespace

LineTable::LineTable(const Unit& unit) : encoding_(unit.encoding) {
  const Value offset = unit.root.attribute(DW_AT_stmt_list);
  if (!offset) return;
  const Sections& sections = unit.file->sections();
  Bytes section = sections.fields(sections.line).at(offset.number);
  Bytes table = section.part(take_length(section, encoding_));
  encoding_.version = static_cast<std::uint16_t>(table.number(2));
  if (encoding_.version < 2 || encoding_.version > 5) return;
  if (encoding_.version == 5) table.take(2);  // The sizes of an address and of a segment selector.
  Bytes header = table.part(table.number(encoding_.offset_size));
  instruction_size_ = header.u8();
  header.take(encoding_.version >= 4 ? 2 : 1);  // Operations per instruction, and the default of `is_stmt`.
  line_base_ = static_cast<std::int8_t>(header.u8());
  line_range_ = header.u8();
  opcode_base_ = header.u8();
  nr_operands_ = header.take(opcode_base_ - std::uint64_t{1});
  if (encoding_.version == 5) {
    folders_ = take_list(header, unit);
    files_ = take_list(header, unit);
  } else {
    read_old_lists(header, unit);
  }
  if (!header.ok()) files_.clear();
  nr_listed_files_ = files_.size();
  if (header.ok() && line_range_ != 0) program_ = table;
}

void LineTable::read_old_lists(Bytes& header, const Unit& unit) {
  folders_.push_back({unit.root.text(DW_AT_comp_dir)});
  for (std::string_view name; !(name = header.text()).empty();) folders_.push_back({name});
  files_.emplace_back();  // They count from 1.
  for (std::string_view name; !(name = header.text()).empty();) add_old_file(name, header);
}

void LineTable::add_old_file(std::string_view name, Bytes& fields) {
  files_.push_back({.name = name, .folder = fields.varint()});
  fields.varint();  // Its time and its size.
  fields.varint();
}

std::deque<LineTable::File> LineTable::take_list(Bytes& header, const Unit& unit) const {
  std::vector<std::pair<std::uint64_t, std::uint64_t>> layout(header.u8());
  for (auto& [content, form] : layout) {
    content = header.varint();
    form = header.varint();
  }
  std::deque<File> list;
  const std::uint64_t count = header.varint();
  if (count > header.size()) header.take(count);
  while (list.size() < count && header.ok()) {
    File& file = list.emplace_back();
    for (const auto& [content, form] : layout) {
      const Value value = take_value(header, form, encoding_);
      if (content == DW_LNCT_path) file.name = unit.text_of(value);
      if (content == DW_LNCT_directory_index) file.folder = value.number;
      if (content == DW_LNCT_MD5 && value.bytes.find_first_not_of('\0') != std::string_view::npos)
        file.md5 = value.bytes;
    }
  }
  return list;
}

std::string_view LineTable::path_of(std::uint64_t index) {
  if (index >= files_.size() || files_[index].name.empty() || files_[index].folder >= folders_.size())
    return "";
  File& file = files_[index];
  const std::string_view folder = folders_[file.folder].name;
  if (folder.empty() || file.name.starts_with('/')) return file.name;
  if (file.path.empty()) file.path = std::string(folder).append("/").append(file.name);
  return file.path;
}

std::vector<bool> LineTable::files_at(std::string_view path) {
  std::vector<bool> found(files_.size());
  for (std::size_t index = 0; index < files_.size(); ++index)
    found[index] = path.ends_with(files_[index].name) && path_of(index) == path;
  return found;
}

const RangeIndex<LineTable::Sequence>& LineTable::sequences(const LiveCode* code) {
  if (!has_run_) run_program(code);
  has_run_ = true;
  return sequences_;
}

void LineTable::skip_operands(Bytes& program, std::uint8_t opcode) const {
  for (auto left = static_cast<std::uint8_t>(nr_operands_[opcode - 1U]); left != 0; --left) program.varint();
}

void LineTable::run_program(const LiveCode* code) {
  struct Ended {
    Range range;
    std::size_t first, count;
  };
  files_.resize(nr_listed_files_);  // An earlier try may have thrown.
  std::vector<Row> rows;
  std::vector<Ended> ended;
  LineRegisters now;
  std::size_t first = 0;
  const auto end_sequence = [&] {
    const std::span<Row> own = std::span(rows).subspan(first);
    // The first row tells: from a tombstone of -1, the next ones wrap around.
    if (!own.empty() && (code == nullptr || code->has({own[0].address, now.address}))) {
      // Addresses only grow within a sequence, so one in which they do not is damaged.
      if (std::ranges::is_sorted(own, {}, &Row::address)) {
        ended.push_back({{own[0].address, now.address}, first, own.size()});
        first = rows.size();
      }
    }
    rows.resize(first);
    now = {};
  };
  const auto advance = [&](std::uint64_t nr_instructions) {
    now.address += nr_instructions * instruction_size_;
  };

  for (Bytes program = program_; program.size() != 0;) {
    const std::uint8_t opcode = program.u8();
    if (opcode >= opcode_base_) {
      const int special = opcode - opcode_base_;
      advance(static_cast<std::uint64_t>(special / line_range_));
      now.line += static_cast<std::uint64_t>(line_base_ + special % line_range_);
      rows.push_back(now.row());
      continue;
    }
    switch (opcode) {
      case 0: {
        Bytes extended = program.part(program.varint());
        const std::uint8_t kind = extended.u8();
        if (kind == DW_LNE_end_sequence) end_sequence();
        if (kind == DW_LNE_define_file && encoding_.version < 5) add_old_file(extended.text(), extended);
        if (kind == DW_LNE_set_address && extended.size() <= 8)
          now.address = extended.number(extended.size());
        break;
      }
      case DW_LNS_copy: rows.push_back(now.row()); break;
      case DW_LNS_advance_pc: advance(program.varint()); break;
      case DW_LNS_advance_line: now.line += program.signed_varint(); break;
      case DW_LNS_set_file: now.file = program.varint(); break;
      case DW_LNS_set_column: now.column = program.varint(); break;
      case DW_LNS_const_add_pc: advance((255U - opcode_base_) / line_range_); break;
      case DW_LNS_fixed_advance_pc: now.address += program.number(2); break;
      default: skip_operands(program, opcode);
    }
  }
  if (rows.size() > first) now.address = rows.back().address;
  end_sequence();

  rows_.assign(rows.begin(), rows.end());
  RangeIndex<Sequence> index;
  for (const Ended& each : ended) index.add(each.range, Sequence(rows_).subspan(each.first, each.count));
  index.sort();
  sequences_ = std::move(index);
}

}  // namespace PERFHIST_NAMESPACE::objects::dwarf
