#include "write/base/short_names.hpp"

#include <algorithm>
#include <map>
#include <vector>

#include "write/base/name_shape.hpp"

namespace PERFHIST_NAMESPACE {
namespace write {
namespace {

bool is_short(std::string_view name, std::size_t width) {
  constexpr std::size_t kEasyToRead = 40;
  return name.size() <= 4 * kEasyToRead && terminal_width(name) <= std::min(width, kEasyToRead);
}

std::size_t first_difference(std::string_view a, std::string_view b) {
  return static_cast<std::size_t>(std::ranges::mismatch(a, b).in1 - a.begin());
}

/// Of a path such as `std::__cxx11::list`, the last word says most.
std::size_t last_word_of_path(std::string_view name, std::size_t offset) {
  const std::size_t end = std::min(name.find_first_of("<>()[], *&", offset), name.size());
  const std::size_t colons = name.substr(0, end).rfind("::");
  return colons != name.npos && colons >= offset ? colons + 2 : offset;
}

}  // namespace

void ShortNames::add(std::span<const std::string_view> names) {
  const std::lock_guard lock(mutex_);
  std::map<std::string, std::vector<std::string_view>> alike;
  std::unordered_set<std::string_view> seen;
  for (const std::string_view name : names) {
    if (is_short(name, width_)) {
      taken_.emplace(name);
    } else if (seen.insert(name).second && !known_.contains(std::string(name))) {
      alike[NameShape(name).fitted(width_)].push_back(name);
    }
  }
  for (const auto& [text, group] : alike) {
    if (group.size() == 1 && !taken_.contains(text)) settle(group[0], text);
  }
  for (const auto& [text, group] : alike) {
    if (!known_.contains(std::string(group[0]))) add_alike(group);
  }
}

// A name differs last from its neighbours in sorted order, and first where the two ends of that order do.
void ShortNames::add_alike(std::span<const std::string_view> names) {
  std::vector<std::string_view> sorted(names.begin(), names.end());
  std::ranges::sort(sorted);
  const std::size_t first = first_difference(sorted.front(), sorted.back());
  for (const std::string_view name : names) {
    const auto own = std::ranges::lower_bound(sorted, name);
    const std::size_t last = std::max(own != sorted.begin() ? first_difference(name, own[-1]) : 0,
                                      own + 1 != sorted.end() ? first_difference(name, own[1]) : 0);
    NameShape shape(name);
    std::string text;
    for (const std::size_t offset : {last_word_of_path(name, first), last_word_of_path(name, last), last}) {
      shape.keep_word_at(offset);
      text = shape.fitted(width_);
      if (!taken_.contains(text)) break;
    }
    settle(name, std::move(text));
  }
}

std::string_view ShortNames::settle(std::string_view name, std::string text) {
  while (taken_.contains(text)) {
    const std::string number = " #" + std::to_string(++numbers_[text] + 1);
    std::string numbered = NameShape(name).fitted(width_ - std::min(width_, number.size())) + number;
    if (!taken_.contains(numbered)) text = std::move(numbered);
  }
  return known_[std::string(name)] = *taken_.insert(std::move(text)).first;
}

std::string_view ShortNames::of(std::string_view name) {
  if (is_short(name, width_)) return name;
  const std::lock_guard lock(mutex_);
  const auto found = known_.find(std::string(name));
  return found != known_.end() ? found->second : settle(name, NameShape(name).fitted(width_));
}

}  // namespace write

std::string short_name(std::string_view name, std::size_t width) {
  return write::is_short(name, width) ? printable(name) : printable(write::NameShape(name).fitted(width));
}

}  // namespace PERFHIST_NAMESPACE
