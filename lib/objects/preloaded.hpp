#pragma once
#include <atomic>
#include <mutex>
#include <span>
#include <utility>

#include "objects/object_cache.hpp"

namespace PERFHIST_NAMESPACE::objects {

/// The tables of one object that workers load ahead. While it lives, a look-up finds them in the cache.
class Preloaded {
 public:
  void load_symbols(ObjectCache& cache, const detail::SharedDso& dso) {
    const std::lock_guard lock(symbols_mutex_);
    if (!symbols_) symbols_ = cache.preload_symbols(dso);
  }

  bool has_symbol(ObjectCache& cache, const detail::SharedDso& dso, std::uint64_t offset) {
    if (!std::exchange(was_asked_, true)) load_symbols(cache, dso);
    const std::lock_guard loading(symbols_mutex_);
    if (!symbols_) return false;
    const std::lock_guard lock(symbols_->mutex);
    return symbols_->table->find(offset).has_value();
  }

  void load_debug_info(ObjectCache& cache, const detail::SharedDso& dso) {
    const std::lock_guard lock(debug_info_mutex_);
    if (!debug_info_ && !lacks_debug_info_) debug_info_ = cache.preload_debug_info(dso);
    lacks_debug_info_ = !debug_info_;
  }
  bool lacks_debug_info() const { return lacks_debug_info_; }

  void load_inlines(ObjectCache& cache, const detail::SharedDso& dso,
                    std::span<const std::uint64_t> offsets) {
    load_debug_info(cache, dso);
    if (lacks_debug_info_) return;
    load_symbols(cache, dso);
    const std::lock_guard loading(symbols_mutex_);
    if (!symbols_) return;
    for (const std::uint64_t offset : offsets) {
      const std::lock_guard lock(debug_info_->mutex);
      if (const auto address = symbols_->table->address_at(offset)) debug_info_->table->preload(*address);
    }
  }

 private:
  std::mutex symbols_mutex_, debug_info_mutex_;
  SharedSymbols symbols_;
  SharedDebugInfo debug_info_;
  std::atomic<bool> lacks_debug_info_ = false;
  bool was_asked_ = false;
};

}  // namespace PERFHIST_NAMESPACE::objects
