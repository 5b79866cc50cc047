#include "symbols/kallsyms.hpp"

#include <algorithm>
#include <charconv>
#include <cstring>
#include <string_view>
#include <utility>
#include <vector>

#include "symbols/regular_file.hpp"

namespace perfhist::symbols {
namespace {

bool is_blank(char c) { return c == ' ' || c == '\t' || c == '\r'; }

std::string_view trim(std::string_view text) {
  while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  return text;
}

/// Empty for the types that perf leaves out.
std::optional<Binding> binding_of(char type) {
  switch (type) {
    case 'T':
    case 'D':
    case 'B': return Binding::global;
    case 'W': return Binding::weak;
    case 't':
    case 'd':
    case 'b':
    case 'w': return Binding::local;
    default: return std::nullopt;
  }
}

class KallsymsParser {
 public:
  KallsymsParser() {
    // Room for a large kernel: untouched pages cost nothing, while growing would hold two copies.
    names_.reserve(std::size_t{8} << 20);
    entries_.reserve(std::size_t{1} << 18);
  }

  Status read(const RegularFile& file) {
    std::vector<char> buffer(std::size_t{64} * 1024);
    std::size_t carried = 0;
    std::size_t line_number = 1;
    const auto malformed = [&] {
      return Status(ErrorCode::format,
                    file.path() + ": line " + std::to_string(line_number) + " is not `ADDRESS TYPE NAME`");
    };
    // Offsets only advance: after a seek, /proc/kallsyms is generated again from its start.
    for (std::uint64_t offset = 0;;) {
      const auto count = file.read(offset, std::span(buffer).subspan(carried));
      if (!count.ok()) return count.status();
      std::string_view text(buffer.data(), carried + *count);
      const bool is_last = text.size() < buffer.size();
      if (offset == 0 && text.starts_with("\xef\xbb\xbf")) text.remove_prefix(3);
      offset += *count;
      for (std::size_t end = text.find('\n'); end != text.npos; end = text.find('\n'), ++line_number) {
        if (!add_line(text.substr(0, end))) return malformed();
        text.remove_prefix(end + 1);
      }
      if (is_last) return add_line(text) ? Status() : malformed();
      if (text.size() == buffer.size()) return malformed();
      if (names_.size() > INT32_MAX) return {ErrorCode::limit, file.path() + ": over 2 GiB of symbol names"};
      carried = text.size();
      std::memmove(buffer.data(), text.data(), carried);
    }
  }

  Result<SymbolTable> finish(const std::string& path) && {
    if (entries_.empty()) return Status(ErrorCode::format, path + ": lists no kernel symbols");
    if (std::ranges::all_of(entries_, [](const SymbolTable::Entry& entry) { return entry.start == 0; })) {
      return Status(ErrorCode::io, path + ": addresses are hidden; run as root, or set the sysctls " +
                                       "kernel.kptr_restrict=0 and kernel.perf_event_paranoid=1");
    }
    return SymbolTable(std::move(names_), std::move(entries_), /*demangle=*/false);
  }

 private:
  /// False if the line is malformed.
  bool add_line(std::string_view line) {
    line = trim(line);
    if (line.empty() || line.front() == '#') return true;
    std::uint64_t address = 0;
    const auto [end, error] = std::from_chars(line.data(), line.data() + line.size(), address, 16);
    line.remove_prefix(static_cast<std::size_t>(end - line.data()));
    if (error != std::errc() || line.empty() || !is_blank(line.front())) return false;
    line = trim(line);
    if (line.size() < 3 || !is_blank(line[1]) || line.find('\r') != line.npos) return false;

    const auto binding = binding_of(line.front());
    const std::string_view name = trim(line.substr(2));
    const bool is_in_module = name.back() == ']';
    if (!binding || is_in_module || name.front() == '$') return true;
    entries_.emplace_back(address, 0, static_cast<std::uint32_t>(names_.size()), *binding);
    names_.append(name).push_back('\0');
    return true;
  }

  std::string names_;
  std::vector<SymbolTable::Entry> entries_;
};

}  // namespace

Result<SymbolTable> read_kallsyms(const std::string& path) {
  const auto file = RegularFile::open(path);
  if (!file.ok()) return file.status();
  KallsymsParser parser;
  PERFHIST_TRY(parser.read(*file));
  return std::move(parser).finish(path);
}

}  // namespace perfhist::symbols
