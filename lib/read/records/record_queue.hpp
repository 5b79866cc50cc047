#pragma once
#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

#include "read/records/record.hpp"

namespace PERFHIST_NAMESPACE::read::perf {

inline ReadError in_record(std::uint64_t offset, const ReadError& error) {
  return located("the record " + at_byte(offset), error);
}

/// Copies of records, released in time order. Those of one time keep the order that they came in.
class RecordQueue {
 public:
  void push(const Record& record, std::uint64_t time) {
    items_.push_back({record, time, bytes_.size()});
    bytes_.append(record.payload);
  }

  /// Calls `visit(record, time)` for those no later than `limit`. Returns its first failure, with the
  /// record's place; the rest are still visited, so that one damaged record costs no other.
  template <typename Visit>
  Status release(std::uint64_t limit, const Visit& visit) {
    const auto due =
        std::partition(items_.begin(), items_.end(), [&](const Item& item) { return item.time <= limit; });
    std::sort(items_.begin(), due, [](const Item& a, const Item& b) {
      return std::pair(a.time, a.place) < std::pair(b.time, b.place);
    });
    Status first_failure;
    for (auto item = items_.begin(); item != due; ++item) {
      try {
        visit(restored(*item), item->time);
      } catch (const ReadError& error) {
        if (first_failure.ok()) first_failure = in_record(item->record.offset, error).status;
      }
    }
    const bool is_oversized = items_.capacity() * kBytesPerItem + bytes_.capacity() > kMostSlack * bytes();
    items_.erase(items_.begin(), due);
    compact();
    // A live stream lasts for months, so the room that one burst took is given back.
    if (is_oversized) {
      items_.shrink_to_fit();
      bytes_.shrink_to_fit();
    }
    return first_failure;
  }

  /// About the memory that it takes. Even an empty record takes some.
  std::size_t bytes() const { return bytes_.size() + kBytesPerItem * items_.size(); }

 private:
  static constexpr std::size_t kBytesPerItem = 64;
  /// Room for this many times what a round holds is kept, so that rounds of like size allocate nothing.
  static constexpr std::size_t kMostSlack = 8;

  struct Item {
    Record record;  // Its payload points nowhere; only the size is valid.
    std::uint64_t time;
    std::size_t place;  // In `bytes_`.
  };

  Record restored(const Item& item) const {
    Record record = item.record;
    record.payload = {bytes_.data() + item.place, record.payload.size()};
    return record;
  }

  void compact() {
    std::sort(items_.begin(), items_.end(), [](const Item& a, const Item& b) { return a.place < b.place; });
    std::size_t end = 0;
    for (Item& item : items_) {
      std::memmove(bytes_.data() + end, bytes_.data() + item.place, item.record.payload.size());
      item.place = std::exchange(end, end + item.record.payload.size());
    }
    bytes_.resize(end);
  }

  std::vector<Item> items_;
  std::string bytes_;
};

}  // namespace PERFHIST_NAMESPACE::read::perf
