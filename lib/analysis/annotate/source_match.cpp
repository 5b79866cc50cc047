#include "analysis/annotate/source_match.hpp"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <iterator>
#include <string>
#include <vector>

#include "syntax/text.hpp"

// libiberty has it, but installs no header for it.
extern "C" void* md5_buffer(const char* bytes, std::size_t size, void* digest);

namespace PERFHIST_NAMESPACE::annotate {
namespace {

/// The rest of a longer line is not tested.
constexpr std::size_t kLongestTestedLine = 1024;

std::string md5_of(std::string_view text) {
  std::uint32_t digest[4];
  md5_buffer(text.data(), text.size(), digest);
  return {reinterpret_cast<const char*>(digest), sizeof digest};
}

bool is_in_word(char c) { return absl::ascii_isalnum(static_cast<unsigned char>(c)) || c == '_'; }

bool has_word(std::string_view text, std::string_view word) {
  for (std::size_t at = text.find(word); at != text.npos; at = text.find(word, at + word.size())) {
    const std::size_t end = at + word.size();
    if ((at == 0 || !is_in_word(text[at - 1])) && (end == text.size() || !is_in_word(text[end]))) return true;
  }
  return false;
}

/// Whether a compiler could have pointed at the column.
bool starts_token(std::string_view line, std::size_t column) {
  // Compilers count the columns of other characters in several ways.
  if (column > kLongestTestedLine ||
      std::ranges::any_of(line.substr(0, column), [](unsigned char c) { return c >= 0x80; }))
    return true;
  if (column > line.size() + 1) return false;
  const char before = column > 1 ? line[column - 2] : ' ',
             here = column <= line.size() ? line[column - 1] : ' ';
  // rustc points just past the end of a block or a statement.
  if (text::is_blank(here)) return before == '}' || before == ';' || before == ')';
  return !is_in_word(before) || !is_in_word(here);
}

/// Sorted, with no blanks in front, and without those that any file may have.
std::vector<std::string_view> telling_lines(const SourceText& text) {
  std::vector<std::string_view> lines;
  for (std::uint32_t number = 1; number <= text.nr_lines(); ++number) {
    const std::string_view line = text.line(number);
    if (std::ranges::any_of(line, is_in_word)) lines.push_back(line.substr(line.find_first_not_of(" \t")));
  }
  std::ranges::sort(lines);
  return lines;
}

}  // namespace

Match match_source(const SourceText& text, const detail::SourceFacts& facts) {
  if (!facts.md5.empty()) return facts.md5 == md5_of(text.all()) ? Match::fits : Match::differs;
  constexpr std::size_t kMostSearches = 64;
  std::size_t nr_names = 0, nr_names_found = 0, nr_columns = 0, nr_misplaced = 0, nr_searches = 0;
  for (const detail::SourceMark& mark : facts.marks) {
    // A byte order mark may or may not count in the first line.
    if (mark.line == 0 || (mark.line == 1 && text.all().starts_with(text::kByteOrderMark))) continue;
    const std::string_view line = text.line(mark.line).substr(0, kLongestTestedLine);
    nr_names += !mark.name.empty();
    nr_columns += mark.column != 0;
    if (mentions(line, mark.name)) {
      ++nr_names_found;
    } else if (mark.column != 0 &&
               !starts_token(line, mark.column)) {  // Else a macro may have made the name.
      ++nr_misplaced;
      if (!mark.name.empty() && ++nr_searches <= kMostSearches && has_word(text.all(), mark.name))
        return Match::differs;
    }
  }
  if (nr_misplaced != 0 || (nr_columns == 0 && 2 * nr_names_found < nr_names)) return Match::misplaced;
  constexpr std::size_t kTooManyForChance = 16;
  return nr_names_found != 0 || nr_columns >= kTooManyForChance ? Match::fits : Match::unknown;
}

bool mentions(std::string_view text, std::string_view name) {
  constexpr std::size_t kLongestTestedName = 256;
  name = name.substr(0, std::min(name.find('<', 1), kLongestTestedName));
  while (!name.empty()) {
    const auto size = static_cast<std::size_t>(std::ranges::find_if_not(name, is_in_word) - name.begin());
    if (size != 0 && has_word(text, name.substr(0, size))) return true;
    name.remove_prefix(std::max<std::size_t>(size, 1));
  }
  return false;
}

bool are_versions_of_one_file(const SourceText& a, const SourceText& b) {
  const std::vector<std::string_view> of_a = telling_lines(a), of_b = telling_lines(b);
  std::vector<std::string_view> shared;
  std::ranges::set_intersection(of_a, of_b, std::back_inserter(shared));
  return 2 * shared.size() >= std::min(of_a.size(), of_b.size());
}

}  // namespace PERFHIST_NAMESPACE::annotate
