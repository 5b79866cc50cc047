#pragma once
#include <algorithm>
#include <bit>
#include <cstdint>
#include <span>
#include <vector>

#include "perfhist/sample.hpp"

namespace PERFHIST_NAMESPACE {

namespace detail {
class RowExtras;
}

/// The samples whose periods lie close together: `max` is less than 1/16 above `min`.
struct Bucket {
  std::int64_t min = 0;  ///< These two are exact.
  std::int64_t max = 0;
  double count = 0;  ///< In whole samples, whatever the evlist's scale. Decay makes fractions.

  bool operator==(const Bucket&) const = default;
};

/// How the periods of single samples are spread, in 16 buckets for each power of two. Only buckets that have
/// samples take memory. All figures of an empty distribution are 0.
class Distribution {
 public:
  /// Ascending.
  std::span<const Bucket> buckets() const { return buckets_; }
  bool empty() const { return buckets_.empty(); }
  std::int64_t min() const { return empty() ? 0 : buckets_.front().min; }
  std::int64_t max() const { return empty() ? 0 : buckets_.back().max; }

  /// The least period that `percent` of the samples do not exceed, to within 1/32.
  std::int64_t percentile(double percent) const {
    if (percent <= 0 || empty()) return min();
    double total = 0;
    for (const Bucket& bucket : buckets_) total += bucket.count;
    // The slack keeps a rounding error from moving a rank that is exactly at a bucket's end.
    double rank = total * (percent / 100 - 1e-12);
    for (const Bucket& bucket : buckets_) {
      rank -= bucket.count;
      if (rank <= 0 && percent < 100) return bucket.min + (bucket.max - bucket.min) / 2;
    }
    return max();
  }

  Distribution& operator+=(const Distribution& other) {
    for (const Bucket& bucket : other.buckets_) add(bucket);
    return *this;
  }

  bool operator==(const Distribution&) const = default;

 private:
  friend class detail::RowExtras;

  /// Numbers the buckets in ascending order. A magnitude under 32 has a bucket of its own.
  static int key_of(std::int64_t period) {
    const std::uint64_t size = magnitude(period);
    const int shift = std::max(59 - std::countl_zero(size), 0);
    const int key = 16 * shift + static_cast<int>(size >> shift);
    return period < 0 ? -key : key;
  }

  std::ptrdiff_t position_of(std::int64_t period) const {
    const int key = key_of(period);
    return std::partition_point(buckets_.begin(), buckets_.end(),
                                [&](const Bucket& b) { return key_of(b.min) < key; }) -
           buckets_.begin();
  }

  bool has_bucket(std::int64_t period) const {
    const auto found = buckets_.begin() + position_of(period);
    return found != buckets_.end() && key_of(found->min) == key_of(period);
  }

  /// Makes the bucket, with a count of 0, if it is missing.
  Bucket& bucket_for(std::int64_t period) {
    const auto found = buckets_.begin() + position_of(period);
    if (found != buckets_.end() && key_of(found->min) == key_of(period)) return *found;
    return *buckets_.insert(found, {period, period, 0});
  }

  void add(const Bucket& more) {
    if (more.count == 0) return;
    Bucket& own = bucket_for(more.min);
    own = own.count == 0
              ? more
              : Bucket{std::min(own.min, more.min), std::max(own.max, more.max), own.count + more.count};
  }

  std::vector<Bucket> buckets_;
};

}  // namespace PERFHIST_NAMESPACE
