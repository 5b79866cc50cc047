#pragma once
#include <cstdint>
#include <vector>

#include "perfhist/detail/id_index.hpp"

namespace perfhist::detail {

/// Sorts ids into classes of equal ones, numbered from 0 as they are met. It keeps only one member of each
/// class and recomputes values from that, as there may be millions of classes of one junk address each.
class Partition {
 public:
  explicit Partition(std::size_t nr_ids = 0) : class_of_(nr_ids, kNone) {}

  /// `kNone` until `add`.
  std::uint32_t class_of(std::uint32_t id) const { return id < class_of_.size() ? class_of_[id] : kNone; }
  std::uint32_t member_of(std::uint32_t class_id) const { return members_[class_id]; }
  std::uint32_t size() const { return static_cast<std::uint32_t>(members_.size()); }

  /// `same(member)` tells whether `id` belongs with that member. Returns its class.
  template <typename Same>
  std::uint32_t add(std::uint32_t id, std::size_t hash, const Same& same) {
    if (id >= class_of_.size()) class_of_.resize(id + 1 + id / 8, kNone);
    return class_of_[id] = index_.intern(
               hash, [&](std::uint32_t class_id) { return same(members_[class_id]); },
               [&] {
                 members_.push_back(id);
                 return size() - 1;
               });
  }

  /// The class of `id` by `value_of(id)`, which is added if need be.
  template <typename ValueOf>
  std::uint32_t classify(std::uint32_t id, const ValueOf& value_of) {
    if (const std::uint32_t known = class_of(id); known != kNone) [[likely]] {
      return known;
    }
    const auto value = value_of(id);
    return add(id, absl::HashOf(value), [&](std::uint32_t member) { return value_of(member) == value; });
  }

  /// Starts to fetch what `add` will read.
  void prefetch(std::size_t hash) const { index_.prefetch(hash); }

  /// Frees what only `add` needs.
  void seal() { index_ = {}; }

 private:
  std::vector<std::uint32_t> class_of_;
  std::vector<std::uint32_t> members_;
  IdIndex index_;
};

}  // namespace perfhist::detail
