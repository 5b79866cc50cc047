// What repeated input has led to before. A host's stacks nearly all repeat, and then cost one look-up.
#pragma once
#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "perfhist/detail/base/fingerprint.hpp"
#include "perfhist/detail/base/id_index.hpp"
#include "perfhist/detail/store/ids.hpp"
#include "perfhist/sample.hpp"

namespace PERFHIST_NAMESPACE::detail {

/// A cache of ids, by 96 bits of a fingerprint. It grows only along with the records that the ids name, so
/// a repeated sample never allocates, and keys that have gone out of date cannot pile up.
template <AnyId Id>
class FingerprintCache {
 public:
  explicit FingerprintCache(std::size_t most_bytes) : most_bytes_(most_bytes) {}

  /// An empty one for a store that has been replaced, and now has `nr_records`.
  FingerprintCache renewed(std::size_t nr_records) const {
    FingerprintCache empty(most_bytes_);
    empty.index_ = Index(std::min(nr_records, index_.size()));
    empty.nr_records_ = nr_records;
    return empty;
  }

  void prefetch(const Fingerprint& key) const { index_.prefetch(hash_of(key)); }
  [[gnu::always_inline]] Id find(const Fingerprint& key) const {
    return index_.find(hash_of(key), [](Id) { return true; }, key.low);
  }

  /// Only for a record that `is_new` can it allocate, and so throw.
  void remember(const Fingerprint& key, Id id, bool is_new) {
    nr_records_ += is_new;
    if (find(key) != kNoId) return;
    const bool may_grow =
        is_new && index_.size() <= 2 * nr_records_ && bytes() + index_.bytes_due() <= most_bytes_;
    if (may_grow || index_.forget_for(hash_of(key))) index_.add(hash_of(key), [&] { return id; }, key.low);
  }

  std::size_t bytes() const { return index_.bytes(); }

 private:
  using Index = IdIndex<Id, std::uint64_t>;

  // Inputs that differ a little may have nearly the same high word.
  static std::size_t hash_of(const Fingerprint& key) { return key.low ^ key.high; }

  Index index_;
  std::size_t most_bytes_;
  std::size_t nr_records_ = 0;
};

struct Repeats {
  /// Under a memory cap, each cache takes at most a 64th of `max_bytes`.
  explicit Repeats(std::uint64_t max_bytes)
      : rows(max_bytes != 0 ? max_bytes / 64 : SIZE_MAX),
        frames(max_bytes != 0 ? max_bytes / 64 : SIZE_MAX) {}

  std::size_t bytes() const { return rows.bytes() + frames.bytes(); }

  FingerprintKeys keys;
  FingerprintCache<RowId> rows;         ///< By a whole stack as a host gave it: a row with that stack.
  FingerprintCache<LocationId> frames;  ///< By a frame that came with its name.
};

[[gnu::always_inline]] inline void add_frame(Fingerprinter& print, const Frame& frame) {
  print.add(frame.function.size() ^ std::uint64_t{frame.file.size()} << 32,
            frame.dso.size() ^ std::uint64_t{frame.line} << 32);
  print.add(frame.address, static_cast<std::uint64_t>(frame.mode) << 1 | std::uint64_t{frame.inlined});
  print.add_bytes(frame.function.data(), frame.function.size());
  print.add_bytes(frame.file.data(), frame.file.size());
  print.add_bytes(frame.dso.data(), frame.dso.size());
}

}  // namespace PERFHIST_NAMESPACE::detail
