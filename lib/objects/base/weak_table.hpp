#pragma once
#include <map>
#include <memory>
#include <mutex>
#include <utility>

#include "perfhist/namespace.hpp"

namespace PERFHIST_NAMESPACE::objects {

/// Finds a value by its key for as long as something else keeps it alive. Any thread may use it.
template <typename Key, typename Value>
class WeakTable {
 public:
  /// If there is none, it is made from the arguments.
  template <typename... Arguments>
  std::shared_ptr<Value> get(const Key& key, Arguments&&... arguments) {
    const std::lock_guard lock(mutex_);
    if (values_.size() >= next_sweep_) {
      std::erase_if(values_, [](const auto& entry) { return entry.second.expired(); });
      next_sweep_ = values_.size() + values_.size() / 4 + 4;
    }
    std::weak_ptr<Value>& slot = values_[key];
    std::shared_ptr<Value> value = slot.lock();
    if (!value) slot = value = std::make_shared<Value>(std::forward<Arguments>(arguments)...);
    return value;
  }

 private:
  std::mutex mutex_;
  std::map<Key, std::weak_ptr<Value>> values_;
  std::size_t next_sweep_ = 0;
};

}  // namespace PERFHIST_NAMESPACE::objects
