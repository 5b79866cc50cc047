#pragma once
#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <utility>

#include "perfhist/dso.hpp"

namespace PERFHIST_NAMESPACE::detail {

/// What keeps a live process's file readable after the process or the path has gone.
class Hold {
 public:
  virtual ~Hold() = default;
};

/// Equal for equal objects.
std::size_t hash_of(const Dso& dso);

/// A `Dso` that maps, evlists and snapshots share. Its identity never changes. What is learned of where to
/// find it may, on any thread.
class SharedDso {
 public:
  SharedDso() = default;
  explicit SharedDso(Dso dso, std::shared_ptr<Hold> hold = nullptr);

  const Dso& operator*() const { return shared_->dso; }
  const Dso* operator->() const { return &shared_->dso; }
  std::size_t hash() const { return hash_; }
  bool operator==(const SharedDso& other) const { return shared_ == other.shared_ || **this == *other; }

  /// Expires when the last copy has gone.
  std::weak_ptr<const void> watch() const { return shared_; }

  std::int32_t latest_pid() const { return shared_->latest_pid; }

  /// May be null.
  std::shared_ptr<Hold> hold() const;

  /// The size of its largest mapping so far, or 0.
  std::uint64_t map_size() const { return shared_->map_size; }
  void note_map_size(std::uint64_t size) const { shared_->map_size = std::max(map_size(), size); }

  /// What is known of where its file's code lies, for when that file is not at hand.
  struct Layout {
    std::optional<std::uint64_t> code_offset = {};  ///< Where its first executable mapping starts.
    std::optional<std::uint64_t> shift = {};        ///< A virtual address less its offset.
  };
  Layout layout() const;
  /// Takes what it does not know yet.
  void note_layout(const Layout& layout) const;

  /// What is known of a JIT's memory. It decides what to advise if there is no map file.
  enum Hint : std::uint8_t { kHasJitdump = 1, kOnHugePages = 2 };
  void add_hint(Hint hint) const { shared_->hints |= hint; }
  bool has_hint(Hint hint) const { return (shared_->hints & hint) != 0; }

  /// Takes over what is known of an equal object.
  void learn_from(const SharedDso& other) const;

 private:
  struct Shared {
    Shared(Dso given, std::shared_ptr<Hold> held) : dso(std::move(given)), hold(std::move(held)) {}

    const Dso dso;
    std::atomic<std::int32_t> latest_pid = dso.pid;
    std::atomic<std::uint8_t> hints = 0;
    std::atomic<std::uint64_t> map_size = 0;
    std::mutex mutex;  // For these two.
    Layout layout;
    std::shared_ptr<Hold> hold;
  };

  std::size_t hash_ = 0;
  std::shared_ptr<Shared> shared_;
};

}  // namespace PERFHIST_NAMESPACE::detail

#ifndef PERFHIST_COMPILED
#include "perfhist/detail/store/shared_dso.ipp"
#endif
