#pragma once
#include <cstdint>
#include <tuple>
#include <utility>

#include "perfhist/detail/base/compiled.hpp"
#include "perfhist/detail/evlist/thread_names.hpp"

namespace PERFHIST_NAMESPACE::detail {

PERFHIST_FUNCTION StringId ThreadNames::of_thread(Store& store, std::int32_t tid) {
  if (!store.are_threads_named()) collect(store);
  return store.tables().contexts[by_tid_.at(tid)].comm;
}

PERFHIST_FUNCTION StringId ThreadNames::of_process(Store& store, std::int32_t pid) {
  if (!store.are_threads_named()) collect(store);
  return store.tables().contexts[by_pid_.at(pid)].comm;
}

PERFHIST_FUNCTION void ThreadNames::collect(Store& store) {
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

}  // namespace PERFHIST_NAMESPACE::detail
