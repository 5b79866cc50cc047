#pragma once
#include <cstdint>
#include <memory>
#include <span>

#include "perfhist/detail/base/index_iterator.hpp"
#include "perfhist/detail/store/ids.hpp"
#include "perfhist/distribution.hpp"
#include "perfhist/evsel.hpp"
#include "perfhist/hist_entry.hpp"
#include "perfhist/hists_options.hpp"
#include "perfhist/sort_keys.hpp"

namespace PERFHIST_NAMESPACE {

namespace detail {
struct HistsData;
}  // namespace detail

/// An event's rows, grouped by sort keys. It is an immutable snapshot: it outlives its evlist, copies
/// cheaply, and may be read on any thread. Entries are numbered in output order: depth first, hottest sibling
/// first. Texts live as long as it or a copy does. Indices must be in range.
class Hists {
 public:
  /// An entry with all that the hists knows of it. It must not outlive the `Hists` that it came from.
  struct Item : HistEntry {
    HistKey key(std::uint32_t key = 0) const { return hists->key(index, key); }
    HistPlace place() const { return hists->place(index); }
    const Distribution& distribution() const { return hists->distribution(index); }
    /// Of the self period, where 1 is all.
    double share() const { return hists->totals().share(self.period); }

    const Hists* hists = nullptr;
    std::uint32_t index = 0;
  };

  Item operator[](std::uint32_t index) const { return {entry(index), this, index}; }
  detail::IndexIterator<Hists, Item> begin() const { return {*this, 0}; }
  detail::IndexIterator<Hists, Item> end() const { return {*this, size()}; }

  std::uint32_t size() const { return size_; }
  const Totals& totals() const { return *totals_; }
  HistEntry entry(std::uint32_t index) const;

  /// The part of an entry's self that has lost its callers to decay, and so is in no tree.
  Weight faded(std::uint32_t index) const;

  /// Of the periods of an entry's own samples. Empty unless the evlist keeps distributions.
  const Distribution& distribution(std::uint32_t index) const;

  /// 1 unless it is a hierarchy.
  std::uint32_t nr_levels() const;
  HistPlace place(std::uint32_t index) const;
  std::uint32_t nr_keys() const;

  /// A label's name is `label:KEY` and its header is KEY.
  SortKey sort_key(std::uint32_t key) const;

  /// An entry's value for a key of its own level or one above.
  HistKey key(std::uint32_t index, std::uint32_t key) const;

  /// The same for whole entries from `first` on, and faster. `keys` has room for all keys of each. One of a
  /// level below its entry's is empty and unknown.
  void read_keys(std::uint32_t first, std::span<HistKey> keys) const;

 private:
  friend struct detail::Access;
  explicit Hists(std::shared_ptr<const detail::HistsData> data);

  /// The nested hists of the entry `outer`.
  Hists(std::shared_ptr<const detail::HistsData> data, detail::EntryId outer);
  detail::EntryId id_of(std::uint32_t index) const;

  std::shared_ptr<const detail::HistsData> data_;
  const Totals* totals_;
  std::uint32_t first_ = 0;  // In the listing of `data_`.
  std::uint32_t size_;
};

/// Resolves the symbols that the hists can show, which is a write to the evlist.
Result<Hists> create_hists(Evsel& evsel, const HistsOptions& options = {});

}  // namespace PERFHIST_NAMESPACE

#ifndef PERFHIST_COMPILED
#include "perfhist/impl/hists.ipp"
#endif
