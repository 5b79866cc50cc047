#pragma once
#include <cstdint>
#include <unordered_map>

#include "perfhist/detail/store/store.hpp"

namespace PERFHIST_NAMESPACE::detail {

/// The last name of each thread: the command of its latest sample. They are collected again only when the
/// store has seen more, so the snapshots of many events share the work.
class ThreadNames {
 public:
  StringId of_thread(Store& store, std::int32_t tid);

  /// The name of the process's main thread or, if that has no samples, of the thread that ran last.
  StringId of_process(Store& store, std::int32_t pid);

 private:
  void collect(Store& store);

  std::unordered_map<std::int32_t, ContextId> by_tid_, by_pid_;
};

}  // namespace PERFHIST_NAMESPACE::detail

#ifndef PERFHIST_COMPILED
#include "perfhist/detail/evlist/thread_names.ipp"
#endif
