#pragma once
#include <map>
#include <memory>
#include <mutex>
#include <utility>

#include "perfhist/namespace.hpp"

namespace PERFHIST_NAMESPACE::objects {

/// Finds a value by its key for as long as something else keeps it alive, and keeps nothing of it after that.
/// Any thread may use it, and a value may outlive it.
template <typename Key, typename Value>
class WeakTable {
 public:
  /// If there is none, it is made from the arguments.
  template <typename... Arguments>
  std::shared_ptr<Value> get(const Key& key, Arguments&&... arguments) {
    std::shared_ptr<Entry> entry;  // It outlives the lock, which its destructor takes.
    const std::lock_guard lock(index_->mutex);
    if (const auto found = index_->entries.find(key); found != index_->entries.end())
      entry = found->second.lock();
    if (!entry) {
      entry = std::make_shared<Entry>(index_, key, std::forward<Arguments>(arguments)...);
      index_->entries.insert_or_assign(key, entry);
    }
    return {entry, &entry->value};
  }

 private:
  struct Entry;
  struct Index {
    std::mutex mutex;
    std::map<Key, std::weak_ptr<Entry>> entries;
  };

  struct Entry {
    template <typename... Arguments>
    Entry(std::shared_ptr<Index> its_index, Key its_key, Arguments&&... arguments)
        : index(std::move(its_index)),
          key(std::move(its_key)),
          value(std::forward<Arguments>(arguments)...) {}
    Entry(const Entry&) = delete;
    Entry& operator=(const Entry&) = delete;
    ~Entry() {
      const std::lock_guard lock(index->mutex);
      // Another thread may have made a new value for the key by now.
      const auto found = index->entries.find(key);
      if (found != index->entries.end() && found->second.expired()) index->entries.erase(found);
    }

    std::shared_ptr<Index> index;
    Key key;
    Value value;
  };

  std::shared_ptr<Index> index_ = std::make_shared<Index>();
};

}  // namespace PERFHIST_NAMESPACE::objects
