#pragma once
#include <cstddef>
#include <cstdint>
#include <span>

#include "perfhist/detail/base/arena.hpp"
#include "perfhist/detail/base/paged_vector.hpp"
#include "perfhist/detail/base/sparse_vector.hpp"
#include "perfhist/detail/store/ids.hpp"
#include "perfhist/distribution.hpp"
#include "perfhist/sample.hpp"

namespace PERFHIST_NAMESPACE::detail {

/// What decay has rounded off a row's weight, in the same units. It keeps the mean of a rare row exact.
struct Residue {
  double count = 0;
  double period = 0;
};

/// Samples with a count above 0, taken as that many of equal period.
inline Bucket bucket_of(const Weight& samples) {
  const std::int64_t each = samples.period / samples.count;
  return {each, each, static_cast<double>(samples.count)};
}

/// All that one row has beside its weight. Most rows have none of it.
struct Extras {
  std::span<const double> sums = {};  ///< Of a branch history. They only give means, so they cannot overflow.
  std::span<const Bucket> buckets = {};
  Residue residue = {};
};

/// The extras of a table's rows, in side tables that cost nothing until they are used. `reserve` may throw,
/// and `add` then does not.
class RowExtras {
 public:
  Extras of(RowId id) const {
    Extras extras{.sums = sums(id), .residue = residue(id)};
    if (const Distribution* own = distribution(id)) extras.buckets = own->buckets();
    return extras;
  }

  std::span<const double> sums(RowId id) const {
    if (!sum_places_.contains(id) || sum_places_[id].size == 0) return {};
    return {sums_[sum_places_[id].start], sum_places_[id].size};
  }

  Residue residue(RowId id) const { return residues_.contains(id) ? residues_[id] : Residue(); }

  /// May be null. It may have buckets that were reserved and are still empty, which `+=` leaves out.
  const Distribution* distribution(RowId id) const { return distributions_.find(id); }

  /// How many of `buckets` the row has no bucket for.
  std::size_t nr_missing(RowId id, std::span<const Bucket> buckets) const;

  void reserve(RowId id, const Extras& more) {
    if (!more.sums.empty()) reserve_sums(id, more.sums.size());
    if (has_residue(more)) reserve_residues(id);
    if (!more.buckets.empty()) reserve_buckets(id, more.buckets);
  }

  /// For all rows up to `last`.
  void reserve_residues(RowId last) { residues_.extended_to(last, {}); }

  /// `factor` converts sums to the table's scale.
  void add(RowId id, const Extras& more, double factor = 1) {
    for (std::size_t index = 0; index < more.sums.size(); ++index)
      sums_[sum_places_[id].start][index] += more.sums[index] * factor;
    if (has_residue(more))
      residues_[id] = {residues_[id].count + more.residue.count, residues_[id].period + more.residue.period};
    for (const Bucket& bucket : more.buckets) distributions_[id].add(bucket);
  }

  void multiply_sums(RowId id, double factor) {
    for (std::size_t index = 0; index < sums(id).size(); ++index)
      sums_[sum_places_[id].start][index] *= factor;
  }

  /// Multiplies all by 7/8. `rounded_off` is what the same step took from the row's weight by rounding.
  void decay(RowId id, const Residue& rounded_off) {
    multiply_sums(id, 7.0 / 8);
    Residue& own = residues_[id];
    own = {own.count * 7 / 8 + rounded_off.count, own.period * 7 / 8 + rounded_off.period};
    if (distribution(id) == nullptr) return;
    for (Bucket& bucket : distributions_[id].buckets_) bucket.count *= 7.0 / 8;
  }

  /// A bucket goes when it has faded, and its parts of the row's count and period are both negligible.
  void drop_faded_buckets(RowId id);

  /// For a row that has gone. Its memory is freed with the table.
  void clear(RowId id);

  std::size_t bytes() const {
    return sum_places_.bytes() + sums_.bytes() + residues_.bytes() + distributions_.bytes() + bucket_bytes_;
  }

 private:
  struct SumPlace {
    std::uint32_t start = 0;
    std::uint32_t size = 0;
  };

  static bool has_residue(const Extras& extras) {
    return extras.residue.count != 0 || extras.residue.period != 0;
  }

  void reserve_sums(RowId id, std::size_t size);
  void reserve_buckets(RowId id, std::span<const Bucket> buckets);

  PagedVector<SumPlace, RowId> sum_places_;
  Arena<double> sums_;
  PagedVector<Residue, RowId> residues_;
  SparseVector<Distribution, RowId> distributions_;
  std::size_t bucket_bytes_ = 0;
};

}  // namespace PERFHIST_NAMESPACE::detail

#ifndef PERFHIST_COMPILED
#include "perfhist/detail/store/row_extras.ipp"
#endif
