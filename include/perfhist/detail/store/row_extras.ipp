#pragma once
#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "perfhist/detail/base/compiled.hpp"
#include "perfhist/detail/store/row_extras.hpp"

namespace PERFHIST_NAMESPACE::detail {

PERFHIST_FUNCTION std::size_t RowExtras::nr_missing(RowId id, std::span<const Bucket> buckets) const {
  const Distribution* own = distribution(id);
  return static_cast<std::size_t>(std::count_if(buckets.begin(), buckets.end(), [&](const Bucket& bucket) {
    return own == nullptr || !own->has_bucket(bucket.min);
  }));
}

PERFHIST_FUNCTION void RowExtras::drop_faded_buckets(RowId id) {
  if (distribution(id) == nullptr) return;
  std::vector<Bucket>& buckets = distributions_[id].buckets_;
  const auto period_of = [](const Bucket& bucket) {
    return bucket.count * std::abs(static_cast<double>(bucket.max));
  };
  double count = 0, period = 0;
  for (const Bucket& bucket : buckets) {
    count += bucket.count;
    period += period_of(bucket);
  }
  std::erase_if(buckets, [&](const Bucket& bucket) {
    return bucket.count < std::min(1.0 / 16, count / 1024) && period_of(bucket) <= period / 1024;
  });
}

PERFHIST_FUNCTION void RowExtras::clear(RowId id) {
  multiply_sums(id, 0);
  if (residues_.contains(id)) residues_[id] = {};
  if (distribution(id) != nullptr) distributions_[id].buckets_.clear();
}

PERFHIST_FUNCTION void RowExtras::reserve_sums(RowId id, std::size_t size) {
  SumPlace& place = sum_places_.extended_to(id, {});
  if (place.size != 0) return;
  place = {sums_.allocate(size), static_cast<std::uint32_t>(size)};
  std::fill_n(sums_[place.start], size, 0);
}

[[gnu::noinline]] PERFHIST_FUNCTION void RowExtras::reserve_buckets(RowId id,
                                                                    std::span<const Bucket> buckets) {
  Distribution& own = distributions_[id];
  for (const Bucket& bucket : buckets) {
    const std::size_t before = own.buckets_.capacity();
    own.bucket_for(bucket.min);
    bucket_bytes_ += (own.buckets_.capacity() - before) * sizeof(Bucket);
  }
}

}  // namespace PERFHIST_NAMESPACE::detail
