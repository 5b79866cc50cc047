#include "objects/jit_map.hpp"

#include <map>

#include "objects/base/regular_file.hpp"
#include "perfhist/sample.hpp"
#include "syntax/text.hpp"

namespace PERFHIST_NAMESPACE::objects {

Result<JitMap> read_jit_map(const std::string& path) {
  const Result<std::string> bytes = read_whole_file(path);
  if (!bytes.ok()) {
    return Status(bytes.status().code(),
                  bytes.status().message() + "; have the JIT write it, as `node --perf-basic-prof` does");
  }
  std::string_view rest = *bytes;
  if (rest.starts_with(text::kByteOrderMark)) rest.remove_prefix(text::kByteOrderMark.size());

  std::string names;
  std::map<std::uint64_t, SymbolTable::Entry> latest;  // By start, since code is replaced in place.
  std::size_t first_bad_line = 0;
  for (std::size_t number = 1; !rest.empty(); ++number) {
    std::string_view line = text::trim(text::take_line(rest));
    if (text::is_blank_or_comment(line)) continue;
    const auto start = text::to_address(text::take_word(line));
    const auto size = text::to_address(text::take_word(line));
    if (!start || !size || line.empty() || line.size() > kMaxNameLength) {
      if (first_bad_line == 0) first_bad_line = number;
    } else if (*size != 0) {
      latest.insert_or_assign(
          *start,
          SymbolTable::Entry(*start, *size, static_cast<std::uint32_t>(names.size()), Binding::global));
      names.append(line).push_back('\0');
    }
  }

  std::vector<SymbolTable::Entry> entries;
  entries.reserve(latest.size());
  for (const auto& [start, entry] : latest) entries.push_back(entry);
  return JitMap{{std::move(names), std::move(entries), /*demangle=*/false}, first_bad_line};
}

}  // namespace PERFHIST_NAMESPACE::objects
