#include "read/perf/simpleperf.hpp"

#include "read/base/protobuf.hpp"
#include "syntax/text.hpp"

namespace PERFHIST_NAMESPACE::read::perf {
namespace {

enum FileType : std::uint8_t { kKernelFile, kModuleFile, kElfFile, kDexFile };

std::string_view take_text(Cursor& bytes) {
  const std::string_view rest = Cursor(bytes).take(bytes.size()), text = rest.substr(0, rest.find('\0'));
  bytes.take(text.size() + 1);
  if (text.size() > kMaxNameLength) check(name_too_long());
  return text;
}

/// The symbols have the addresses of their file, whose code starts at `first_address`.
void add_file(Environment& environment, std::string_view path, std::uint64_t type,
              std::uint64_t first_address, std::optional<std::uint64_t> first_offset,
              std::vector<ListedSymbol> symbols) {
  if (type > kDexFile || symbols.empty()) return;
  if (first_offset == UINT64_MAX ||
      (type == kModuleFile && first_address == 0 && symbols[0].start >> 48 == 0xffff))
    first_offset.reset();
  if (type == kKernelFile || type == kDexFile) first_offset = first_address = 0;
  for (ListedSymbol& symbol : symbols) symbol.start -= first_address;
  environment.listed_files[std::string(path)] = {std::move(symbols), first_offset};
}

}  // namespace

void read_simpleperf_files(Cursor bytes, Environment& environment, Events& /*events*/) {
  while (bytes.size() > 0) {
    Cursor file = bytes.part(bytes.u32());
    const std::string_view path = take_text(file);
    const std::uint32_t type = file.u32();
    const std::uint64_t first_address = file.u64();
    std::vector<ListedSymbol> symbols;
    for (std::uint32_t count = file.u32(); count > 0; --count)
      symbols.push_back({file.u64(), file.u32(), std::string(take_text(file))});
    add_file(environment, path, type, first_address,
             file.size() >= 8 ? std::optional(file.u64()) : std::nullopt, std::move(symbols));
  }
}

void read_simpleperf_messages(Cursor bytes, Environment& environment, Events& /*events*/) {
  using namespace protobuf;
  enum : std::uint8_t { kPath = 1, kType, kFirstAddress, kSymbol, kElf = 6, kModule };
  enum : std::uint8_t { kAddress = 1, kSize, kName };
  while (bytes.size() > 0) {
    const std::string_view file = bytes.take(bytes.u32());
    std::vector<ListedSymbol> symbols;
    for_each_part(file, kSymbol, [&](std::string_view symbol) {
      const Numbers fields = numbers_of(symbol);
      const std::string_view name = part_of(symbol, kName);
      if (name.size() > kMaxNameLength) check(name_too_long());
      if (!name.empty()) symbols.push_back({fields[kAddress], fields[kSize], std::string(name)});
    });
    const Numbers fields = numbers_of(file);
    add_file(environment, part_of(file, kPath), fields[kType], fields[kFirstAddress],
             numbers_of(part_of(file, fields[kType] == kModuleFile ? kModule : kElf))[1], std::move(symbols));
  }
}

// Each line of the value is NAME,TYPE,CONFIG.
void read_simpleperf_info(Cursor bytes, Environment& /*environment*/, Events& events) {
  std::map<std::string_view, std::string_view> names;
  while (bytes.size() > 0) {
    const std::string_view key = take_text(bytes);
    for (std::string_view lines = take_text(bytes); key == "event_type_info" && !lines.empty();) {
      const auto [name, numbers] = text::split_at(text::take_line(lines), ',');
      names.emplace(numbers, name);
    }
  }
  for (Event& event : events.all()) {
    const auto found = names.find(std::to_string(event.attr.type) + "," + std::to_string(event.attr.config));
    // The others have perf's names, so that they pair with its recordings.
    if (found != names.end() && event.name.empty() && event.attr.type > PERF_TYPE_SOFTWARE)
      event.name = found->second;
  }
}

void SimpleperfRecords::note(const Record& record, Environment& environment, Events& events) {
  constexpr std::uint32_t kPiece = 32772, kEndOfPieces = 32773, kEventIds = 32774, kTracingData = 32777;
  Cursor fields = record.fields();
  if (record.type == kPiece && pieces_.size() < kMostTracingData) {
    pieces_ += record.payload;
  } else if (const std::string whole = record.type == kEndOfPieces ? std::exchange(pieces_, {}) : "";
             whole.size() > kRecordHeaderSize) {
    const std::uint32_t type = Cursor(whole, record.swapped).u32();
    if (type != kPiece)
      note({type, 0, record.swapped, std::string_view(whole).substr(kRecordHeaderSize)}, environment, events);
  } else if (record.type == kTracingData ||
             (record.type == kRecordTracingData && holds_its_data(record.payload.size()))) {
    environment.tracing_data = fields.take(fields.u32());
  } else if (record.type == kEventIds) {
    for (std::uint64_t count = fields.u64(); count > 0; --count) {
      const std::uint64_t index = fields.u64(), id = fields.u64();
      if (index < events.size()) events.add_id(id, events.all()[index]);
    }
  }
}

}  // namespace PERFHIST_NAMESPACE::read::perf
