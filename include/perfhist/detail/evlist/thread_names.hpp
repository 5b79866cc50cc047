#pragma once
#include <cstdint>
#include <tuple>
#include <unordered_map>

#include "perfhist/detail/store/store.hpp"

namespace PERFHIST_NAMESPACE::detail {

/// The last name of each thread: the command of its latest sample. They are collected again only when the
/// store has seen more, so the snapshots of many events share the work.
class ThreadNames {
 public:
  StringId of_thread(Store& store, std::int32_t tid) {
    if (!store.are_threads_named()) collect(store);
    return store.tables().contexts[by_tid_.at(tid)].comm;
  }

  /// The name of the process's main thread or, if that has no samples, of the thread that ran last.
  StringId of_process(Store& store, std::int32_t pid) {
    if (!store.are_threads_named()) collect(store);
    return store.tables().contexts[by_pid_.at(pid)].comm;
  }

 private:
  void collect(Store& store) {
    const Tables& tables = store.tables();
    const auto recency = [&](ContextId id) {
      return std::tuple(store.last_seen(id), tables.strings[tables.contexts[id].comm]);
    };
    const auto is_main = [&](ContextId id) { return tables.contexts[id].pid == tables.contexts[id].tid; };
    by_tid_ = {};
    by_pid_ = {};
    for (const ContextId id : tables.contexts.ids()) {
      ContextId& of_thread = by_tid_.try_emplace(tables.contexts[id].tid, id).first->second;
      if (recency(id) > recency(of_thread)) of_thread = id;
      ContextId& of_process = by_pid_.try_emplace(tables.contexts[id].pid, id).first->second;
      if (std::pair(is_main(id), recency(id)) > std::pair(is_main(of_process), recency(of_process)))
        of_process = id;
    }
    store.mark_threads_named();
  }

  std::unordered_map<std::int32_t, ContextId> by_tid_, by_pid_;
};

}  // namespace PERFHIST_NAMESPACE::detail
