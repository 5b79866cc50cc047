#include "analysis/lines/alignment.hpp"

#include <map>
#include <set>
#include <string>
#include <tuple>

namespace PERFHIST_NAMESPACE::analysis {
namespace {

using Keys = std::vector<std::string>;
constexpr std::size_t kUnpaired = SIZE_MAX;
constexpr std::size_t kMostCells = std::size_t{1} << 25;

bool is_own(const AnnotatedLine* line) { return line != nullptr && line->is_in_function; }

std::string place_key(const AnnotatedLine& line, const Version& version, std::int64_t shift) {
  const std::string_view path = line.file;
  if (line.line == 0) return "\n";
  if (path == version.file) return "\n" + std::to_string(line.line + shift);
  return "\n" + std::string(path.substr(path.rfind('/') + 1)) + ":" + std::to_string(line.line);
}

/// Blanks do not count, so a line that was only indented is the same line.
Keys keys_of(const Version& version, bool is_by_text, std::int64_t shift) {
  Keys keys;
  for (const AnnotatedLine& line : version.lines) {
    keys.push_back(is_by_text && line.text ? *line.text : place_key(line, version, shift));
    std::erase_if(keys.back(), [](char c) { return c == ' ' || c == '\t'; });
  }
  return keys;
}

/// The source that a version was entered in, if it was found and can be believed.
const AnnotatedLine* usable_source(const Version& version) {
  for (const AnnotatedLine& line : version.lines) {
    if (line.text && line.file == version.file) return line.doubt != SourceDoubt::differs ? &line : nullptr;
  }
  return nullptr;
}

bool has_two_sources(const Version& before, const Version& after) {
  const AnnotatedLine *a = usable_source(before), *b = usable_source(after);
  return a != nullptr && b != nullptr && (a->source.empty() || a->source != b->source);
}

/// For each line of `after`, its partner in the heaviest common subsequence. The function's own lines weigh
/// more than context, so a brace of the function is not paired with its neighbour's.
std::vector<std::size_t> common_lines(const Version& before, const Version& after, const Keys& a,
                                      const Keys& b) {
  const std::size_t width = b.size() + 1;
  const auto weight = [&](std::size_t i, std::size_t j) -> std::uint32_t {
    if (a[i] != b[j]) return 0;
    return is_own(&before.lines[i]) && is_own(&after.lines[j]) ? 32 : 1;
  };
  std::vector<std::uint32_t> best((a.size() + 1) * width);
  for (std::size_t i = a.size(); i-- > 0;) {
    for (std::size_t j = b.size(); j-- > 0;) {
      const std::size_t at = i * width + j;
      best[at] = std::max({best[at + width], best[at + 1], best[at + width + 1] + weight(i, j)});
    }
  }
  std::vector<std::size_t> partners(b.size(), kUnpaired);
  for (std::size_t i = 0, j = 0; i < a.size() && j < b.size();) {
    const std::size_t at = i * width + j;
    if (weight(i, j) != 0 && best[at] == best[at + width + 1] + weight(i, j)) {
      partners[j++] = i++;
    } else {
      ++(best[at] == best[at + width] ? i : j);
    }
  }
  return partners;
}

/// Pairs what is left by its key alone: by place all lines, and by text those that moved in the function.
void pair_rest(const Version& before, const Version& after, bool is_by_text, const Keys& a, const Keys& b,
               std::vector<std::size_t>& partners) {
  const std::set<std::size_t> taken(partners.begin(), partners.end());
  std::multimap<std::string_view, std::size_t> left;
  for (std::size_t i = 0; i < a.size(); ++i) {
    if (!taken.contains(i) && (!is_by_text || is_own(&before.lines[i]))) left.emplace(a[i], i);
  }
  for (std::size_t j = 0; j < b.size(); ++j) {
    const auto found = left.lower_bound(b[j]);
    if (partners[j] != kUnpaired || found == left.end() || found->first != b[j] ||
        (is_by_text && !is_own(&after.lines[j])))
      continue;
    partners[j] = found->second;
    left.erase(found);
  }
}

/// Functions are parts of one if their lines overlap.
std::vector<Version> versions_of(std::span<const AnnotatedFunction> functions) {
  std::multimap<std::tuple<std::string_view, std::uint32_t, std::uint32_t>, const AnnotatedFunction*>
      by_range;
  for (const AnnotatedFunction& function : functions) {
    const std::string_view file = function.lines[0].file;
    std::uint32_t first = 0, last = 0;
    for (const AnnotatedLine& line : function.lines) {
      if (!is_own(&line) || line.file != file) continue;
      last = line.line;
      if (first == 0) first = last;
    }
    by_range.insert({{file, first, last}, &function});
  }
  std::vector<std::vector<const AnnotatedFunction*>> groups;
  std::pair<std::string_view, std::uint32_t> end;
  for (const auto& [range, function] : by_range) {
    const auto& [file, first, last] = range;
    if (groups.empty() || std::pair(file, first) > end) groups.emplace_back();
    groups.back().push_back(function);
    end = std::max(end, {file, last});
  }
  return {groups.begin(), groups.end()};
}

/// Smaller for a likelier pair.
std::pair<std::ptrdiff_t, std::int64_t> distance_between(const Version& before, const Version& after) {
  const std::string_view a = before.file, b = after.file;
  return {a.rbegin() - std::mismatch(a.rbegin(), a.rend(), b.rbegin(), b.rend()).first,
          std::abs(std::int64_t{before.entry_line} - after.entry_line)};
}

}  // namespace

std::vector<std::pair<Version, Version>> pair_namesakes(std::span<const AnnotatedFunction> before,
                                                        std::span<const AnnotatedFunction> after) {
  constexpr std::size_t kMostToWeigh = 1000;
  std::vector<Version> olds = versions_of(before), news = versions_of(after);
  std::multimap<std::pair<std::ptrdiff_t, std::int64_t>, std::pair<std::size_t, std::size_t>> candidates;
  for (std::size_t i = 0; i < std::min(olds.size(), kMostToWeigh); ++i) {
    for (std::size_t j = 0; j < std::min(news.size(), kMostToWeigh); ++j)
      candidates.insert({distance_between(olds[i], news[j]), {i, j}});
  }
  std::vector<std::pair<Version, Version>> pairs;
  const auto take = [](Version& version) { return std::exchange(version, {}); };
  for (const auto& [distance, places] : candidates) {
    Version &a = olds[places.first], &b = news[places.second];
    if (!a.lines.empty() && !b.lines.empty()) pairs.emplace_back(take(a), take(b));
  }
  for (Version& version : olds) {
    if (!version.lines.empty()) pairs.emplace_back(take(version), Version());
  }
  for (Version& version : news) {
    if (!version.lines.empty()) pairs.emplace_back(Version(), take(version));
  }
  return pairs;
}

Version::Version(std::span<const AnnotatedFunction* const> functions) {
  for (const AnnotatedFunction* part : functions) {
    const AnnotatedFunction& function = *part;
    if (file.empty()) file = function.lines[0].file;
    const std::uint32_t entry = function.lines[0].file == file ? function.entry_line : 0;
    if (entry != 0 && (entry_line == 0 || entry < entry_line)) entry_line = entry;
  }
  std::map<std::tuple<bool, std::string_view, std::uint32_t>, AnnotatedLine> merged;
  for (const AnnotatedFunction* part : functions) {
    for (const AnnotatedLine& line : part->lines) {
      const auto [known, is_new] = merged.try_emplace({line.file != file, line.file, line.line}, line);
      if (is_new) continue;
      AnnotatedLine& sum = known->second;
      sum.self += line.self;
      sum.calls += line.calls;
      sum.is_in_function |= line.is_in_function;
      sum.doubt = std::max(sum.doubt, line.doubt);
      if (!sum.text) sum.text = line.text;
    }
  }
  for (auto& [place, line] : merged) lines.push_back(std::move(line));
}

Alignment align(const Version& before, const Version& after) {
  Alignment result{has_two_sources(before, after) && before.lines.size() * after.lines.size() <= kMostCells,
                   {}};
  const Keys a = keys_of(before, result.is_by_text, line_shift(before.entry_line, after.entry_line)),
             b = keys_of(after, result.is_by_text, 0);
  std::vector<std::size_t> partners =
      result.is_by_text ? common_lines(before, after, a, b) : std::vector(b.size(), kUnpaired);
  pair_rest(before, after, result.is_by_text, a, b, partners);

  const auto add = [&](const AnnotatedLine* old_line, const AnnotatedLine* new_line) {
    if (is_own(old_line) || is_own(new_line)) result.pairs.push_back({old_line, new_line});
  };
  const std::set<std::size_t> taken(partners.begin(), partners.end());
  std::size_t next = 0;
  const auto add_removed = [&](std::size_t at_least) {
    for (; next < a.size() && (next < at_least || !taken.contains(next)); ++next) {
      if (!taken.contains(next)) add(&before.lines[next], nullptr);
    }
  };
  for (std::size_t j = 0; j < b.size(); ++j) {
    const bool is_paired = partners[j] != kUnpaired;
    add_removed(is_paired ? partners[j] : 0);
    add(is_paired ? &before.lines[partners[j]] : nullptr, &after.lines[j]);
    if (is_paired) next = std::max(next, partners[j] + 1);
  }
  add_removed(a.size());
  return result;
}

}  // namespace PERFHIST_NAMESPACE::analysis
