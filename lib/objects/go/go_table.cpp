#include "objects/go/go_table.hpp"

#include <algorithm>

#include "perfhist/sample.hpp"

namespace PERFHIST_NAMESPACE::objects {
namespace {

constexpr std::uint32_t kMagicOf118 = 0xfffffff0, kMagicOf120 = 0xfffffff1;

/// Places in a function's record.
enum Field : std::size_t {
  kName = 4,
  kFrameSizes = 16,
  kFiles = 20,
  kLines = 24,
  kNrTables = 28,
  kUnit = 32,
  kStartLine = 36  // From Go 1.20.
};
constexpr std::uint32_t kTableOfCalls = 2, kDataOfTree = 3;

bool has_big_magic(std::string_view bytes) { return bytes.starts_with('\xff'); }

}  // namespace

bool GoTable::starts(std::string_view bytes) {
  Bytes header(bytes, has_big_magic(bytes));
  const std::uint32_t magic = header.u32();
  if ((magic != kMagicOf118 && magic != kMagicOf120) || header.number(2) != 0) return false;
  const std::uint8_t quantum = header.u8(), word_size = header.u8();
  return (quantum == 1 || quantum == 2 || quantum == 4) && (word_size == 4 || word_size == 8);
}

std::optional<GoTable> GoTable::parse(std::string bytes) {
  if (!starts(bytes)) return std::nullopt;
  GoTable table;
  table.bytes_ = std::move(bytes);
  table.is_big_endian_ = has_big_magic(table.bytes_);
  Bytes header = table.at(0);
  table.is_1_18_ = header.u32() == kMagicOf118;
  header.take(2);
  table.quantum_ = header.u8();
  const std::size_t word_size = header.u8();
  table.nr_functions_ = header.number(word_size);
  header.take(word_size);  // the number of files
  table.text_start_ = header.number(word_size);
  for (std::uint64_t* offset :
       {&table.names_, &table.units_, &table.files_, &table.values_, &table.functions_}) {
    *offset = header.number(word_size);
    if (*offset > table.bytes_.size()) return std::nullopt;
  }
  if (!header.ok() || table.nr_functions_ > table.at(table.functions_).size() / 8) return std::nullopt;
  return table;
}

std::string_view GoTable::text_at(std::uint64_t table, std::uint32_t offset) const {
  const std::string_view text = at(table + offset).text();
  return text.size() <= kMaxNameLength ? text : std::string_view();
}

GoTable::Function GoTable::function(std::uint64_t index) const {
  Bytes pair = at(functions_ + 8 * index);
  const std::uint64_t start = text_start_ + pair.u32(), record = pair.u32();
  return {start, text_start_ + pair.u32(), at(functions_ + record)};
}

std::optional<GoTable::Function> GoTable::function_at(std::uint64_t address) const {
  std::uint64_t low = 0;
  for (std::uint64_t high = nr_functions_; high - low > 1;) {
    const std::uint64_t middle = low + (high - low) / 2;
    (text_start_ + at(functions_ + 8 * middle).u32() <= address ? low : high) = middle;
  }
  const Function found = function(low);
  return nr_functions_ != 0 && address >= found.start && address < found.end ? std::optional(found)
                                                                             : std::nullopt;
}

// A table is steps of a change of the value and the distance that it holds for. A negative value means none.
std::optional<std::uint32_t> GoTable::value_at(const Function& function, std::uint32_t table,
                                               std::uint64_t address) const {
  if (table == 0) return std::nullopt;
  Bytes steps = at(values_ + table);
  std::uint32_t value = UINT32_MAX;
  for (std::uint64_t end = function.start; end <= address;) {
    const auto zigzag = static_cast<std::uint32_t>(steps.varint());
    if (!steps.ok() || (zigzag == 0 && end != function.start)) return std::nullopt;
    value += (zigzag >> 1) ^ (0 - (zigzag & 1));
    end += static_cast<std::uint32_t>(steps.varint()) * quantum_;
  }
  return value <= INT32_MAX ? std::optional(value) : std::nullopt;
}

std::optional<Symbol> GoTable::find_symbol(std::uint64_t address) const {
  const std::optional<Function> found = function_at(address);
  const std::uint64_t size = found ? size_of(*found) : 0;
  if (!found || address - found->start >= size) return std::nullopt;
  const std::string_view name = text_at(names_, found->field(kName));
  return !name.empty() ? std::optional(Symbol{name, found->start, size}) : std::nullopt;
}

// Padding, and with cgo C code, may lie before the next function. Only its own code has a frame size.
std::uint64_t GoTable::size_of(const Function& function) const {
  std::uint64_t size = 0;
  Bytes steps = at(values_ + function.field(kFrameSizes));
  while (function.field(kFrameSizes) != 0 && (steps.varint() != 0 || size == 0) && steps.ok())
    size += static_cast<std::uint32_t>(steps.varint()) * quantum_;
  return std::min(size, function.end - function.start);
}

std::optional<SourceLine> GoTable::line_at(const Function& function, std::uint64_t address) const {
  const auto file = value_at(function, function.field(kFiles), address);
  const auto line = value_at(function, function.field(kLines), address);
  if (!file || !line) return std::nullopt;
  Bytes slot = at(units_ + 4 * (std::uint64_t{function.field(kUnit)} + *file));
  const std::string_view path = text_at(files_, slot.u32());
  return slot.ok() && !path.empty() ? std::optional(SourceLine{path, *line}) : std::nullopt;
}

std::optional<SourceLine> GoTable::find_line(std::uint64_t address) const {
  const std::optional<Function> found = function_at(address);
  return found ? line_at(*found, address) : std::nullopt;
}

std::uint32_t GoTable::find_start_line(std::uint64_t address) const {
  const std::optional<Function> found = function_at(address);
  if (!found) return 0;
  return is_1_18_ ? line_at(*found, found->start).value_or(SourceLine()).line : found->field(kStartLine);
}

std::optional<GoTable::Frame> GoTable::find_frame(std::uint64_t address) const {
  constexpr unsigned kStartsStack = 1, kWritesStackPointer = 2;
  const std::optional<Function> found = function_at(address);
  const auto size = found ? value_at(*found, found->field(kFrameSizes), address) : std::nullopt;
  if (!found || !size) return std::nullopt;
  const std::uint8_t flags = found->record.at(record_size() - 3).u8();
  return Frame{*size, (flags & kStartsStack) != 0, (flags & kWritesStackPointer) != 0, has_prologue(*found),
               text_at(names_, found->field(kName))};
}

// The table does not say. A prologue moves the stack pointer at once, or after a check of the stack's size.
// Code with none, such as `mcall` before Go 1.21, may still push a word later on.
bool GoTable::has_prologue(const Function& function) const {
  constexpr std::uint64_t kWord = 8, kLongestFirstInstruction = 7;
  Bytes steps = at(values_ + function.field(kFrameSizes));
  steps.varint();  // to a size of 0
  const std::uint64_t length = static_cast<std::uint32_t>(steps.varint()) * quantum_;
  const auto size_at = [&](std::uint64_t offset) {
    return value_at(function, function.field(kFrameSizes), function.start + offset).value_or(0);
  };
  // Since Go 1.21, x86 pushes the frame pointer, and makes room for the rest two instructions later.
  return size_at(length) != 0 && (length <= kLongestFirstInstruction || size_at(length) > kWord ||
                                  size_at(length + 3 + kLongestFirstInstruction) > kWord);
}

// The offsets of a function's tables follow its record, and those of its data follow them.
std::optional<std::uint32_t> GoTable::tree_of(const Function& function) const {
  const std::uint64_t nr_tables = function.field(kNrTables);
  if (nr_tables <= kTableOfCalls || function.record.at(record_size() - 1).u8() <= kDataOfTree)
    return std::nullopt;
  const std::uint32_t offset = function.field(record_size() + 4 * (nr_tables + kDataOfTree));
  return offset != UINT32_MAX ? std::optional(offset) : std::nullopt;
}

std::optional<GoTable::Call> GoTable::call_at(std::uint32_t tree, std::uint32_t index) const {
  const std::uint64_t size = is_1_18_ ? 20 : 16, name_field = is_1_18_ ? 12 : 4;
  Bytes fields = Bytes(trees_, is_big_endian_).at(tree + index * size + name_field);
  const std::uint32_t name = fields.u32(), place = fields.u32();
  const bool starts_name = name == 0 || at(names_ + name - 1).u8() == 0;
  if (!fields.ok() || names_ + name >= units_ || !starts_name) return std::nullopt;
  return Call{text_at(names_, name), place, is_1_18_ ? 0 : fields.u32()};
}

std::optional<std::uint64_t> GoTable::last_tree_offset() const {
  std::optional<std::uint64_t> last;
  for (std::uint64_t index = 0; index < nr_functions_; ++index) {
    if (const auto tree = tree_of(function(index))) last = std::max<std::uint64_t>(last.value_or(0), *tree);
  }
  return last;
}

bool GoTable::set_trees(std::string trees) {
  constexpr int kEnough = 64;
  trees_ = std::move(trees);
  int nr_fitting = 0;
  bool has_place = false;  // Zeros would fit too.
  for (std::uint64_t index = 0; index < nr_functions_ && nr_fitting < kEnough; ++index) {
    const Function outer = function(index);
    const auto tree = tree_of(outer);
    if (!tree) continue;
    const std::optional<Call> call = call_at(*tree, 0);
    if (!call || call->place >= outer.end - outer.start) {
      has_place = false;
      break;
    }
    has_place |= call->place != 0;
    ++nr_fitting;
  }
  if (!has_place) trees_ = std::string();
  return has_place;
}

std::vector<InlinedCall> GoTable::find_inlines(std::uint64_t address) const {
  constexpr std::size_t kMostCalls = 256;
  std::vector<InlinedCall> calls;
  const std::optional<Function> outer = function_at(address);
  const auto tree = outer ? tree_of(*outer) : std::nullopt;
  while (outer && tree && calls.size() < kMostCalls) {
    const auto index =
        value_at(*outer, outer->field(record_size() + std::size_t{4} * kTableOfCalls), address);
    const std::optional<Call> call = index ? call_at(*tree, *index) : std::nullopt;
    if (!call) break;
    address = outer->start + call->place;
    calls.push_back(
        {call->function, line_at(*outer, address).value_or(SourceLine()), {{}, call->start_line}});
  }
  return calls;
}

}  // namespace PERFHIST_NAMESPACE::objects
