#include "report/annotate/alignment.hpp"

#include <map>
#include <set>
#include <string>
#include <tuple>

namespace PERFHIST_NAMESPACE::report {
namespace {

using Keys = std::vector<std::string>;
constexpr std::size_t kUnpaired = SIZE_MAX;
constexpr std::size_t kMostCells = std::size_t{1} << 25;

bool is_own(const ph_annotated_line* line) {
  return line != nullptr && (line->flags & PH_LINE_IN_FUNCTION) != 0;
}

std::string place_key(const ph_annotated_line& line, const Version& version, bool has_entries) {
  const std::string_view path = line.file;
  if (line.line == 0) return "\n";
  if (path == version.file)
    return "\n" + std::to_string(std::int64_t{line.line} - (has_entries ? version.entry_line : 0));
  return "\n" + std::string(path.substr(path.rfind('/') + 1)) + ":" + std::to_string(line.line);
}

/// Blanks do not count, so a line that was only indented is the same line.
Keys keys_of(const Version& version, bool is_by_text, bool has_entries) {
  Keys keys;
  for (const ph_annotated_line& line : version.lines) {
    keys.push_back(is_by_text && has_text(line) ? line.text : place_key(line, version, has_entries));
    std::erase_if(keys.back(), [](char c) { return c == ' ' || c == '\t'; });
  }
  return keys;
}

/// The source that a version was entered in, if it was found and can be believed.
const ph_annotated_line* usable_source(const Version& version) {
  for (const ph_annotated_line& line : version.lines) {
    if (has_text(line) && std::string_view(line.file) == version.file)
      return (line.flags & PH_LINE_SOURCE_DIFFERS) == 0 ? &line : nullptr;
  }
  return nullptr;
}

bool has_two_sources(const Version& before, const Version& after) {
  const ph_annotated_line *a = usable_source(before), *b = usable_source(after);
  return a != nullptr && b != nullptr && (*a->source == '\0' || std::string_view(a->source) != b->source);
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
std::vector<Version> versions_of(std::span<const AnnotatedCode> functions) {
  std::multimap<std::tuple<std::string_view, std::uint32_t, std::uint32_t>, const AnnotatedCode*> by_range;
  for (const AnnotatedCode& function : functions) {
    const std::string_view file = function.lines[0].file;
    std::uint32_t first = 0, last = 0;
    for (const ph_annotated_line& line : function.lines) {
      if (!is_own(&line) || line.file != file) continue;
      last = line.line;
      if (first == 0) first = last;
    }
    by_range.insert({{file, first, last}, &function});
  }
  std::vector<std::vector<const AnnotatedCode*>> groups;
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

std::vector<std::pair<Version, Version>> pair_namesakes(std::span<const AnnotatedCode> before,
                                                        std::span<const AnnotatedCode> after) {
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

Version::Version(std::span<const AnnotatedCode* const> functions) {
  for (const AnnotatedCode* part : functions) {
    const AnnotatedCode& function = *part;
    if (*file == '\0') file = function.lines[0].file;
    const std::uint32_t entry =
        std::string_view(function.lines[0].file) == file ? function.info.entry_line : 0;
    if (entry != 0 && (entry_line == 0 || entry < entry_line)) entry_line = entry;
  }
  std::map<std::tuple<bool, std::string_view, std::uint32_t>, ph_annotated_line> merged;
  for (const AnnotatedCode* part : functions) {
    for (const ph_annotated_line& line : part->lines) {
      const auto [known, is_new] =
          merged.try_emplace({std::string_view(line.file) != file, line.file, line.line}, line);
      if (is_new) continue;
      known->second.count += line.count;
      known->second.period += line.period;
      known->second.calls_count += line.calls_count;
      known->second.calls_period += line.calls_period;
      known->second.flags |= line.flags;
    }
  }
  for (const auto& [place, line] : merged) lines.push_back(line);
}

Alignment align(const Version& before, const Version& after) {
  Alignment result{has_two_sources(before, after) && before.lines.size() * after.lines.size() <= kMostCells,
                   {}};
  const bool has_entries = before.entry_line != 0 && after.entry_line != 0;
  const Keys a = keys_of(before, result.is_by_text, has_entries),
             b = keys_of(after, result.is_by_text, has_entries);
  std::vector<std::size_t> partners =
      result.is_by_text ? common_lines(before, after, a, b) : std::vector(b.size(), kUnpaired);
  pair_rest(before, after, result.is_by_text, a, b, partners);

  const auto add = [&](const ph_annotated_line* old_line, const ph_annotated_line* new_line) {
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

}  // namespace PERFHIST_NAMESPACE::report
