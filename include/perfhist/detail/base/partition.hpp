#pragma once
#include <cstdint>
#include <unordered_map>
#include <vector>

#include "perfhist/detail/base/id_index.hpp"

namespace PERFHIST_NAMESPACE::detail {

/// Sorts ids into classes of equal ones, numbered from 0 in the order of adding. It stores one member of each
/// class and no value, because there may be millions of classes of one junk address each.
template <AnyId Id>
class Partition {
 public:
  explicit Partition(std::size_t nr_ids = 0) : class_of_(nr_ids, kNone) {}

  /// For a few ids out of very many. It costs nothing for the others.
  static Partition sparse() {
    Partition made;
    made.is_sparse_ = true;
    return made;
  }

  /// `kNone` until `add`.
  std::uint32_t class_of(Id id) const {
    if (to_index(id) < class_of_.size()) [[likely]]
      return class_of_[to_index(id)];
    return is_sparse_ ? find_sparse(id) : kNone;
  }
  Id member_of(std::uint32_t class_id) const { return members_[class_id]; }
  std::uint32_t size() const { return static_cast<std::uint32_t>(members_.size()); }

  /// `same(member)` tells whether `id` belongs with that member. Returns the class of `id`.
  template <typename Same>
  std::uint32_t add(Id id, std::size_t hash, const Same& same) {
    return slot_of(id) = index_.intern(
               hash, [&](std::uint32_t class_id) { return same(members_[class_id]); },
               [&] {
                 members_.push_back(id);
                 return size() - 1;
               });
  }

  /// Adds `id` to the class of `member`.
  void join(Id id, Id member) {
    const std::uint32_t class_id = class_of(member);
    slot_of(id) = class_id;
  }

  /// The class of the ids with the same `value_of(id)`. Adds `id` if it is new.
  template <typename ValueOf>
  std::uint32_t classify(Id id, const ValueOf& value_of) {
    if (const std::uint32_t known = class_of(id); known != kNone) [[likely]] {
      return known;
    }
    const auto value = value_of(id);
    return add(id, absl::HashOf(value), [&](Id member) { return value_of(member) == value; });
  }

  void prefetch_class(Id id) const {
    if (to_index(id) < class_of_.size()) prefetch_line(&class_of_[to_index(id)]);
  }

  /// Starts to fetch what `add` will read.
  void prefetch(std::size_t hash) const { index_.prefetch(hash); }

  /// Frees what only `add` needs.
  void seal() { index_ = {}; }

 private:
  std::uint32_t& slot_of(Id id) {
    const std::size_t index = to_index(id);
    if (index >= class_of_.size() && !is_sparse_) class_of_.resize(index + 1 + index / 8, kNone);
    return is_sparse_ ? sparse_[id] : class_of_[index];
  }

  [[gnu::noinline]] std::uint32_t find_sparse(Id id) const {
    const auto found = sparse_.find(id);
    return found != sparse_.end() ? found->second : kNone;
  }

  std::vector<std::uint32_t> class_of_;
  std::unordered_map<Id, std::uint32_t> sparse_;
  bool is_sparse_ = false;
  std::vector<Id> members_;
  IdIndex<> index_;
};

}  // namespace PERFHIST_NAMESPACE::detail
