#include "read/wall/outer_ids.hpp"

#include <iterator>

namespace PERFHIST_NAMESPACE::read::perf {

void OuterIds::learn(std::int32_t outer, std::int32_t own, std::uint64_t time) {
  if (outer <= 0 || own < 0) return;
  if (outer == own && told_.empty()) {
    are_same_ = true;
  } else {
    note(outer, own, time);
  }
}

void OuterIds::note_exit(std::int32_t outer, std::uint64_t time) {
  if (!told_.empty()) note(outer, kExited, time + 1);
}

void OuterIds::note(std::int32_t outer, std::int32_t own, std::uint64_t time) {
  const auto next = told_.lower_bound({outer, time});
  const auto is_same = [&](Told::iterator each) { return each->first.first == outer && each->second == own; };
  if (next != told_.end() && is_same(next) && own != kExited) return;
  if (next != told_.begin()) {
    const auto before = std::prev(next);
    if (is_in_order_ && before->first.first == outer) told_.erase(told_.lower_bound({outer, 0}), before);
    if (is_same(before) && own != kExited) told_.erase(before);
  }
  told_[{outer, time}] = own;
}

// A thread is woken and switched in before it has a sample, so the next that tells the id is the best
// witness.
std::optional<std::int32_t> OuterIds::own_id_of(std::int32_t outer, std::uint64_t time) const {
  if (outer <= 0 || (are_same_ && told_.empty())) return outer;
  const auto tells = [&](Told::const_iterator each) {
    return each->first.first == outer && each->second != kExited;
  };
  const auto next = told_.lower_bound({outer, time});
  if (next != told_.end() && tells(next)) return next->second;
  if (next != told_.begin() && tells(std::prev(next))) return std::prev(next)->second;
  return std::nullopt;
}

}  // namespace PERFHIST_NAMESPACE::read::perf
