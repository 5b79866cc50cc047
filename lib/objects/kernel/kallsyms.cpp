#include "objects/kernel/kallsyms.hpp"

#include <absl/strings/str_cat.h>

#include <algorithm>
#include <charconv>
#include <cstring>
#include <string_view>
#include <utility>
#include <vector>

#include "objects/base/regular_file.hpp"
#include "syntax/text.hpp"

namespace PERFHIST_NAMESPACE::objects {
namespace {

using text::is_blank;
using text::trim;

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
                    absl::StrCat(file.path(), ": line ", line_number, " is not `ADDRESS TYPE NAME`"));
    };
    // Offsets only advance: after a seek, /proc/kallsyms is generated again from its start.
    for (std::uint64_t offset = 0;;) {
      const auto count = file.read(offset, std::span(buffer).subspan(carried));
      if (!count.ok()) return count.status();
      std::string_view rest(buffer.data(), carried + *count);
      const bool is_last = rest.size() < buffer.size();
      if (offset == 0 && rest.starts_with(text::kByteOrderMark)) rest.remove_prefix(3);
      offset += *count;
      for (std::size_t end = rest.find('\n'); end != rest.npos; end = rest.find('\n'), ++line_number) {
        if (!add_line(rest.substr(0, end))) return malformed();
        rest.remove_prefix(end + 1);
      }
      if (is_last) return add_line(rest) ? Status() : malformed();
      if (rest.size() == buffer.size()) return malformed();
      if (names_.size() > INT32_MAX) return {ErrorCode::limit, file.path() + ": over 2 GiB of symbol names"};
      carried = rest.size();
      std::memmove(buffer.data(), rest.data(), carried);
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

  std::map<std::string, SymbolTable> finish_modules() && {
    constexpr std::uint64_t kPage = 4096;
    std::map<std::string, SymbolTable> tables;
    for (auto& [name, symbols] : modules_) {
      const std::uint64_t first = std::ranges::min(symbols.entries, {}, &SymbolTable::Entry::start).start;
      if (first == 0) continue;  // Hidden.
      for (SymbolTable::Entry& entry : symbols.entries) entry.start -= first - first % kPage;
      tables.try_emplace(name, std::move(symbols.names), std::move(symbols.entries), /*demangle=*/false);
    }
    return tables;
  }

 private:
  struct ModuleSymbols {
    std::string names;
    std::vector<SymbolTable::Entry> entries;
  };

  /// False if the line is malformed.
  [[gnu::hot]] bool add_line(std::string_view line) {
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
    if (!binding || name.front() == '$') return true;
    if (name.back() == ']') {
      std::string_view module = name;
      const std::string_view function = text::take_word(module);
      if (line.front() != 'T' && line.front() != 't' && line.front() != 'W' && line.front() != 'w')
        return true;
      ModuleSymbols& symbols = modules_[std::string(module)];
      symbols.entries.emplace_back(address, 0, static_cast<std::uint32_t>(symbols.names.size()), *binding);
      symbols.names.append(function).push_back('\0');
      return true;
    }
    entries_.emplace_back(address, 0, static_cast<std::uint32_t>(names_.size()), *binding);
    names_.append(name).push_back('\0');
    return true;
  }

  std::string names_;
  std::vector<SymbolTable::Entry> entries_;
  std::map<std::string, ModuleSymbols> modules_;
};

}  // namespace

Result<SymbolTable> read_kallsyms(const std::string& path) {
  const auto file = RegularFile::open(path);
  if (!file.ok()) return file.status();
  KallsymsParser parser;
  PERFHIST_TRY(parser.read(*file));
  return std::move(parser).finish(path);
}

Result<std::map<std::string, SymbolTable>> read_module_kallsyms(const std::string& path) {
  const auto file = RegularFile::open(path);
  if (!file.ok()) return file.status();
  KallsymsParser parser;
  PERFHIST_TRY(parser.read(*file));
  return std::move(parser).finish_modules();
}

}  // namespace PERFHIST_NAMESPACE::objects
