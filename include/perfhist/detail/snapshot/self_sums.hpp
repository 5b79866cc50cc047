#pragma once
#include <array>
#include <cstdint>

#include "perfhist/detail/base/prefetch.hpp"
#include "perfhist/detail/snapshot/hists_data.hpp"

namespace PERFHIST_NAMESPACE::detail {

/// Where a row's samples fell.
struct Leaf {
  RowId row;
  LocationId location;
  Mode mode;
  bool is_stub, is_shown;
};

/// Sums the Self of entries. The sums lie all over memory, so each row waits in a short queue while its sum
/// is fetched.
class SelfSums {
 public:
  explicit SelfSums(HistsData& data) : data_(data) {}

  /// Adds a row to an entry of the lowest level, and to its ancestors. `periods` may be null.
  void add(EntryId id, const Leaf& leaf, const Weight& weight, const Distribution* periods) {
    const bool has_levels = data_.grouping.nr_levels > 1;
    for (; id != kNone; id = has_levels ? data_.entries[id].parent : kNone) {
      Self& self = data_.selves.extended_to(id, {});
      prefetch_line(&self.weight);
      prefetch_line(&self.period_us);
      apply(std::exchange(queue_[next_++ % queue_.size()], {&self, weight, leaf.mode}));
      if (leaf.is_stub) data_.faded.extended_to(id, {}) += weight;
      if (periods != nullptr) {
        if (id >= data_.distributions.size()) data_.distributions.resize(id + std::size_t{1});
        data_.distributions[id] += *periods;
      }
    }
  }

  /// Call it after the last `add`. An entry's children start from its Self.
  void finish() {
    for (const Addend& addend : queue_) apply(addend);
    for (const EntryId id : data_.selves.ids()) data_.entries[id].children = data_.selves[id].weight;
  }

 private:
  struct Addend {
    Self* self = nullptr;
    Weight weight = {};
    Mode mode = Mode::unknown;
  };

  static void apply(const Addend& addend) {
    if (addend.self == nullptr) return;
    Self& self = *addend.self;
    self.weight += addend.weight;
    switch (addend.mode) {
      case Mode::user: self.period_us += addend.weight.period; break;
      case Mode::kernel: self.period_sys += addend.weight.period; break;
      case Mode::guest_user: self.period_guest_us += addend.weight.period; break;
      case Mode::guest_kernel: self.period_guest_sys += addend.weight.period; break;
      default: break;
    }
  }

  HistsData& data_;
  std::array<Addend, 8> queue_;
  std::size_t next_ = 0;
};

}  // namespace PERFHIST_NAMESPACE::detail
