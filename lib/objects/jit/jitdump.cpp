#include "objects/jit/jitdump.hpp"

#include <absl/strings/str_cat.h>

#include <algorithm>
#include <array>

#include "arch/arch.hpp"
#include "perfhist/sample.hpp"
#include "unwind/frame_program.hpp"

namespace PERFHIST_NAMESPACE::objects {
namespace {

enum RecordType : std::uint32_t { kLoad, kMove, kDebugInfo, kClose, kUnwindingInfo };
constexpr std::size_t kFileHeaderSize = 40, kRecordHeaderSize = 16, kLoadFieldsSize = 40,
                      kMoveFieldsSize = 48;
constexpr std::uint64_t kLineShift = 64;

Status bad_record(const RegularFile& file, std::uint64_t offset, const Status& cause) {
  return {cause.code(), absl::StrCat(file.path(), ": the record at byte ", offset, " ", cause.message())};
}

/// V8 names a function `NAME PATH:LINE:COLUMN`. This gives that path, if `count` lines with it would fill
/// `size` bytes, less their padding.
std::string_view path_in_name(std::string_view name, std::uint64_t count, std::uint64_t size) {
  constexpr std::uint64_t kLineSize = 17;
  name = name.substr(0, name.substr(0, name.rfind(':')).rfind(':'));
  for (std::size_t blank = 0; count != 0 && count < size && (blank = name.find(' ')) != name.npos;) {
    name.remove_prefix(blank + 1);
    if (size - count * (kLineSize + name.size()) < 8) return name;
  }
  return {};
}

}  // namespace

Result<Jitdump> Jitdump::open(const RegularFile& file) {
  constexpr std::uint32_t kPaddingOfV8 = 0xdeadbeef;
  std::array<char, kFileHeaderSize> bytes{};
  const Result<std::size_t> size = file.read(0, bytes);
  if (!size.ok()) return size.status();
  if (*size < bytes.size()) return Status(ErrorCode::truncated, file.path() + ": it ends inside its header");
  Jitdump dump;
  dump.is_big_endian_ = bytes[0] == 'J';
  Bytes header({bytes.data(), bytes.size()}, dump.is_big_endian_);
  if (header.u32() != 0x4a695444) return Status(ErrorCode::format, file.path() + ": not a jitdump");
  header.take(4);  // version
  dump.offset_ = std::max<std::uint64_t>(header.u32(), kFileHeaderSize);
  dump.machine_ = header.u32();
  dump.seems_shifted_ = header.u32() == kPaddingOfV8;
  dump.pid_ = static_cast<std::int32_t>(header.u32());
  dump.created_at_ = header.u64();
  dump.counts_ticks_ = (header.u64() & 1) != 0;
  return dump;
}

Status Jitdump::read_more(const RegularFile& file) {
  constexpr std::size_t kPieceSize = std::size_t{128} << 10;
  const std::uint64_t end = file.current_size();
  std::string piece;
  std::uint64_t piece_offset = 0;
  // The next `size` bytes, which the file must have.
  const auto next_bytes = [&](std::size_t size) -> Bytes {
    if (offset_ + size > piece_offset + piece.size()) {
      piece.resize(std::min<std::uint64_t>(std::max(size, kPieceSize), end - offset_));
      const Result<std::size_t> count = file.read(piece_offset = offset_, piece);
      piece.resize(count.ok() ? *count : 0);
    }
    return Bytes(piece, is_big_endian_).at(offset_ - piece_offset).part(size);
  };
  while (offset_ + kRecordHeaderSize <= end) {
    Bytes header = next_bytes(kRecordHeaderSize);
    const std::uint32_t type = header.u32(), size = header.u32();
    const std::uint64_t time = header.u64();
    // The file was made longer ahead of its writes.
    if (type == 0 && size == 0 && time == 0) break;
    if (size < kRecordHeaderSize) return bad_record(file, offset_, {ErrorCode::format, "is damaged"});
    if (size > end - offset_) break;
    const std::size_t wanted =
        kRecordHeaderSize + (type == kLoad ? kLoadFieldsSize + kMaxNameLength + 1 : kMoveFieldsSize);
    const Status status =
        take_record(type, time, size, next_bytes(std::min<std::size_t>(size, wanted)).at(kRecordHeaderSize));
    if (!status.ok()) return bad_record(file, offset_, status);
    offset_ += size;
  }
  return {};
}

Status Jitdump::take_record(std::uint32_t type, std::uint64_t time, std::uint32_t size, Bytes fields) {
  constexpr std::size_t kMostLoads = std::size_t{1} << 22;
  if ((type == kLoad || type == kMove) && loads_.size() == kMostLoads)
    return {ErrorCode::limit, "is past the limit of 4,194,304 loads"};
  if (type == kLoad) return take_load(time, size, fields);
  if (type == kMove) take_move(time, fields);
  if (type == kUnwindingInfo) {
    // V8 writes a header alone for code that has no rules.
    const std::uint64_t data_size = fields.u64();
    next_rules_ = data_size > fields.u64() ? offset_ : 0;
  }
  if (type != kDebugInfo) return {};
  next_lines_ = offset_;
  next_lines_address_ = fields.u64();
  if (fields.u64() == 0) return {};
  const std::uint64_t first = fields.u64() - next_lines_address_;
  seems_shifted_ |= first == kLineShift;
  has_unshifted_lines_ |= first < kLineShift;
  return {};
}

std::int32_t Jitdump::take_child(Bytes& fields) const {
  const auto pid = static_cast<std::int32_t>(fields.u32());
  return pid_ != 0 && pid != pid_ ? pid : 0;
}

Status Jitdump::take_load(std::uint64_t time, std::uint32_t size, Bytes fields) {
  const std::int32_t child = take_child(fields);
  fields.take(12);  // tid, virtual address
  const std::uint64_t address = fields.u64(), code_size = fields.u64(), index = fields.u64();
  const std::string_view name = fields.text();
  const std::uint64_t head = kRecordHeaderSize + kLoadFieldsSize + name.size() + 1;
  if (!fields.ok() || code_size > size - head || code_size > UINT64_MAX - address)
    return {ErrorCode::format, "is damaged"};
  const std::uint64_t lines = next_lines_address_ == address ? next_lines_ : 0, offset = offset_ + head;
  // If an allocation fails, the record is taken again, so the step that must not be repeated comes last.
  offset_by_index_[index] = offset;
  if (function_at(offset) == nullptr)
    functions_.push_back({offset, code_size, address, lines, next_rules_, std::string(name)});
  loads_.push_back({time, address, address + code_size, offset, child});
  next_lines_ = next_rules_ = 0;
  bytes_ += sizeof(Function) + sizeof(detail::CodeLoad) + 32 + name.size();
  return {};
}

void Jitdump::take_move(std::uint64_t time, Bytes fields) {
  const std::int32_t child = take_child(fields);
  fields.take(20);  // tid, virtual address, old address
  const std::uint64_t address = fields.u64(), size = fields.u64();
  const auto found = offset_by_index_.find(fields.u64());
  if (!fields.ok() || found == offset_by_index_.end()) return;
  const std::uint64_t offset = found->second;
  loads_.push_back({time, address, address + std::min({size, end_of(offset) - offset, UINT64_MAX - address}),
                    offset, child});
  bytes_ += sizeof(detail::CodeLoad);
}

const Jitdump::Function* Jitdump::function_at(std::uint64_t offset) const {
  const auto next = std::ranges::upper_bound(functions_, offset, {}, &Function::offset);
  return next != functions_.begin() && offset - next[-1].offset < next[-1].size ? &next[-1] : nullptr;
}

std::optional<Symbol> Jitdump::find_symbol(std::uint64_t offset) const {
  const Function* function = function_at(offset);
  return function != nullptr ? std::optional(Symbol{function->name, function->offset, function->size})
                             : std::nullopt;
}

std::uint64_t Jitdump::end_of(std::uint64_t offset) const {
  const Function* function = function_at(offset);
  return function != nullptr ? function->offset + function->size : offset;
}

std::optional<SourceLine> Jitdump::find_line(const RegularFile& file, std::uint64_t offset) {
  const Function* function = function_at(offset);
  if (function == nullptr || function->lines == 0) return std::nullopt;
  if (function != lines_of_) read_lines(file, *function);
  const auto next = std::ranges::upper_bound(lines_, offset - function->offset, {}, &Line::offset);
  return next != lines_.begin() && !next[-1].source.file.empty() ? std::optional(next[-1].source)
                                                                 : std::nullopt;
}

Bytes Jitdump::read_record(const RegularFile& file, std::uint64_t offset, std::uint64_t most,
                           std::string& buffer) const {
  buffer.resize(most);
  const Result<std::size_t> size = file.read(offset, buffer);
  Bytes record(std::string_view(buffer).substr(0, size.ok() ? *size : 0), is_big_endian_);
  return record.part(record.at(4).u32()).at(kRecordHeaderSize);
}

std::optional<detail::UnwindRule> Jitdump::find_rule(const RegularFile& file, std::uint64_t offset) const {
  constexpr std::uint64_t kLargestRecord = std::uint64_t{64} << 10;
  const Function* function = function_at(offset);
  if (function == nullptr || function->rules == 0) return std::nullopt;
  std::string buffer;
  Bytes fields = read_record(file, function->rules,
                             std::min(function->offset - function->rules, kLargestRecord), buffer);
  const std::uint64_t data_size = fields.u64(), header_size = fields.u64();
  fields.take(8);  // the mapped size
  const Bytes data = fields.part(data_size);
  // The specification puts `.eh_frame_hdr` first, and V8 and Python last. `.eh_frame` starts with an id of 0.
  const std::uint64_t start = data.at(4).u32() == 0 ? 0 : header_size;
  // The data counts as lying after the code.
  unwind::Table table(data.at(start).take(data_size - header_size),
                      function->address + (function->size + 7) / 8 * 8 + start, is_big_endian_);
  unwind::FrameEntries entries(table);
  const std::uint64_t place = offset - function->offset, address = function->address + place;
  while (const std::optional<unwind::FrameEntry> entry = entries.next()) {
    // An entry as long as the code can only start with it, wherever its writer took the data to lie.
    const bool is_whole = entry->end - entry->start == function->size;
    if (!is_whole && (address < entry->start || address >= entry->end)) continue;
    // Python 3.13 names no machine.
    const arch::Arch& arch =
        machine_ != 0 ? arch::of_elf_machine(machine_) : arch::of_return_column(entry->common.return_column);
    detail::UnwindRule rule;
    if (arch.registers == nullptr ||
        !run_frame_program(*entry, is_whole ? place : address - entry->start, *arch.registers, rule))
      break;
    return rule;
  }
  return std::nullopt;
}

// A table that does not hold together is left out whole.
void Jitdump::read_lines(const RegularFile& file, const Function& function) {
  constexpr std::uint64_t kLargestTable = std::uint64_t{64} << 20;
  lines_of_ = nullptr;
  lines_.clear();
  Bytes fields = read_record(file, function.lines, std::min(function.offset - function.lines, kLargestTable),
                             line_record_)
                     .at(8);
  const std::uint64_t origin = function.address + (seems_shifted_ && !has_unshifted_lines_ ? kLineShift : 0);
  bool is_sound = true;
  std::string_view path;
  std::uint64_t count = fields.u64();
  // Node 20 often writes a path after freeing it, which spoils its first 16 bytes.
  const std::string_view own_path = path_in_name(function.name, count, fields.size());
  const auto is_own_path = [&](Bytes next) {
    const std::size_t spoiled = std::min<std::size_t>(16, own_path.size());
    const std::string_view given = next.take(own_path.size());
    return !own_path.empty() && next.u8() == 0 && next.ok() &&
           given.substr(spoiled) == own_path.substr(spoiled) &&
           std::ranges::any_of(given, [](char byte) { return static_cast<unsigned char>(byte) < ' '; });
  };
  for (; count > 0 && is_sound; --count) {
    const std::uint64_t offset = fields.u64() - origin;
    const std::uint32_t line = fields.u32();
    fields.take(4);  // column
    if (is_own_path(fields)) {
      fields.take((path = own_path).size() + 1);
    } else if (const std::string_view given = fields.text(); given != "\xff") {  // That means the same again.
      path = given;
    }
    is_sound = fields.ok() && offset <= function.size &&
               std::ranges::none_of(path, [](char byte) { return static_cast<unsigned char>(byte) < ' '; });
    lines_.push_back({offset, lines_.size(), {path, line}});
  }
  if (!is_sound) lines_.clear();
  std::ranges::sort(lines_, {}, [](const Line& line) { return std::pair(line.offset, line.rank); });
  lines_of_ = &function;
}

}  // namespace PERFHIST_NAMESPACE::objects
