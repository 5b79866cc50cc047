#include "objects/base/symbol_table.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <numeric>
#include <tuple>
#include <utility>

#include "objects/base/demangle.hpp"
#include "perfhist/detail/base/huge_pages.hpp"

namespace PERFHIST_NAMESPACE::objects {
namespace {

using Entry = SymbolTable::Entry;

/// Greater is better.
auto linkage_merit(const Entry& entry) { return std::pair<bool, unsigned>(entry.size != 0, +entry.binding); }

/// Greater is better.
auto name_merit(std::string_view name) {
  const std::size_t underscores = std::min(name.find_first_not_of('_'), name.size());
  const bool is_syscall_alias = name.starts_with("SyS") || name.starts_with("compat_SyS");
  return std::tuple(-static_cast<std::ptrdiff_t>(underscores), name.size(), !is_syscall_alias);
}

/// A radix sort, on the bits in which the starts differ. Aliases keep their order.
void sort_by_start(std::vector<Entry>& entries) {
  constexpr unsigned kBits = 11;
  constexpr std::uint64_t kMask = (1U << kBits) - 1;
  std::uint64_t differing = 0;
  for (const Entry& entry : entries) differing |= entry.start ^ entries[0].start;
  std::vector<Entry> other;
  detail::reserve_for_filling(other, entries.size());
  other = entries;
  while (differing != 0) {
    const int shift = std::countr_zero(differing);
    std::array<std::size_t, kMask + 1> places{};
    for (const Entry& entry : entries) ++places[entry.start >> shift & kMask];
    std::exclusive_scan(places.begin(), places.end(), places.begin(), std::size_t{0});
    for (const Entry& entry : entries) other[places[entry.start >> shift & kMask]++] = entry;
    entries.swap(other);
    differing &= ~(kMask << shift);
  }
}

}  // namespace

Entry::Entry(std::uint64_t address, std::uint64_t length, std::uint32_t name_offset, Binding bound)
    : start(address), name(name_offset), binding(static_cast<std::uint32_t>(bound) & 3U) {
  set_size(length);
}

void Entry::set_size(std::uint64_t length) {
  size = std::min<std::uint64_t>({length, max_size, UINT64_MAX - start}) & max_size;
}

SymbolTable::SymbolTable(std::string names, std::vector<Entry> entries, bool demangle)
    : names_(std::move(names)), entries_(std::move(entries)), demangle_(demangle) {
  if (!std::ranges::is_sorted(entries_, {}, &Entry::start)) sort_by_start(entries_);
  stretch_unsized();
  find_resumptions();
}

// As in perf, only the last of several aliases is stretched, and it then counts as having a size.
void SymbolTable::stretch_unsized() {
  constexpr std::uint64_t page = 4096;
  for (std::size_t i = 0; i < entries_.size(); ++i) {
    Entry& entry = entries_[i];
    if (entry.size != 0) continue;
    const bool is_last = i + 1 == entries_.size();
    entry.set_size(is_last ? page + (page - entry.start % page) % page : entries_[i + 1].start - entry.start);
  }
}

void SymbolTable::find_resumptions() {
  std::vector<const Entry*> open;  // Innermost last.
  const auto close_until = [&](std::uint64_t address) {
    while (!open.empty() && open.back()->end() <= address) {
      const std::uint64_t end = open.back()->end();
      while (!open.empty() && open.back()->end() <= end) open.pop_back();
      if (!open.empty()) resumptions_.push_back({end, open.back()->start});
    }
  };
  for (const Entry& entry : entries_) {
    close_until(entry.start);
    if (entry.size != 0) open.push_back(&entry);
  }
  close_until(UINT64_MAX);
}

std::optional<Symbol> SymbolTable::find(std::uint64_t address) {
  const Entry* entry = covering_alias(address, address);
  if (entry == nullptr) {
    const auto next = std::ranges::upper_bound(resumptions_, address, {}, &Resumption::start);
    if (next != resumptions_.begin()) entry = covering_alias(std::prev(next)->outer_start, address);
  }
  if (entry == nullptr) return std::nullopt;
  return Symbol{shown_name(entry->name), entry->start, entry->size};
}

/// The symbol that covers `address`, among the aliases with the greatest start up to `latest_start`.
const Entry* SymbolTable::covering_alias(std::uint64_t latest_start, std::uint64_t address) {
  const auto last = std::ranges::upper_bound(entries_, latest_start, {}, &Entry::start);
  if (last == entries_.begin()) return nullptr;
  const bool has_aliases = last - 1 != entries_.begin() && last[-2].start == last[-1].start;
  const auto first = has_aliases
                         ? std::ranges::lower_bound(entries_.begin(), last, last[-1].start, {}, &Entry::start)
                         : last - 1;
  const std::span<Entry> aliases(first, last);
  if (aliases.size() > 1 && !aliases[0].is_preferred) rank(aliases);
  if (address < aliases[0].end()) return &aliases[0];
  return aliases.size() > 1 && address < aliases[1].end() ? &aliases[1] : nullptr;
}

/// Puts the preferred alias first. The longest of the others comes second, to name addresses past the end of
/// the first.
void SymbolTable::rank(std::span<Entry> aliases) {
  const auto best_linkage = linkage_merit(*std::ranges::max_element(aliases, {}, linkage_merit));
  Entry* best = nullptr;
  std::optional<decltype(name_merit({}))> best_name;
  for (Entry& alias : aliases) {
    if (linkage_merit(alias) != best_linkage) continue;
    if (best == nullptr) {
      best = &alias;
      continue;
    }
    if (!best_name) best_name = name_merit(shown_name(best->name));
    if (const auto merit = name_merit(shown_name(alias.name)); merit > *best_name) {
      best = &alias;
      best_name = merit;
    }
  }
  std::swap(aliases[0], *best);
  std::swap(aliases[1], *std::ranges::max_element(aliases.subspan(1), {}, &Entry::end));
  aliases[0].is_preferred = 1;
}

std::optional<std::uint64_t> SymbolTable::address_of(std::string_view name) const {
  for (const Entry& entry : entries_) {
    if (names_.compare(entry.name, name.size(), name) == 0 && names_[entry.name + name.size()] == '\0') {
      return entry.start;
    }
  }
  return std::nullopt;
}

std::string_view SymbolTable::shown_name(std::uint32_t name) {
  const char* raw = &names_[name];
  if (!demangle_ || !may_be_mangled(raw)) return raw;
  auto shown = demangled_.find(name);
  if (shown == demangled_.end()) shown = demangled_.emplace(name, demangle(raw)).first;
  return shown->second;
}

}  // namespace PERFHIST_NAMESPACE::objects
