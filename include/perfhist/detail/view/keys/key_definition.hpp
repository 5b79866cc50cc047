#pragma once
#include <cstdint>
#include <string_view>
#include <tuple>
#include <unordered_map>

#include "perfhist/detail/evlist/resolver.hpp"
#include "perfhist/detail/view/keys/key_value.hpp"
#include "perfhist/detail/view/naming.hpp"
#include "perfhist/sort_key.hpp"

namespace PERFHIST_NAMESPACE::detail {

/// The last name of each thread: the command of its latest sample.
class ThreadNames {
 public:
  StringId of_thread(const Store& store, std::int32_t tid) {
    if (by_tid_.empty()) collect(store);
    return store.tables().contexts[by_tid_.at(tid)].comm;
  }

  /// The name of the process's main thread or, if that has no samples, of the thread that ran last.
  StringId of_process(const Store& store, std::int32_t pid) {
    if (by_tid_.empty()) collect(store);
    return store.tables().contexts[by_pid_.at(pid)].comm;
  }

 private:
  void collect(const Store& store) {
    const Tables& tables = store.tables();
    const auto recency = [&](ContextId id) {
      return std::tuple(store.last_seen(id), tables.strings[tables.contexts[id].comm]);
    };
    const auto is_main = [&](ContextId id) { return tables.contexts[id].pid == tables.contexts[id].tid; };
    for (const ContextId id : tables.contexts.ids()) {
      ContextId& of_thread = by_tid_.try_emplace(tables.contexts[id].tid, id).first->second;
      if (recency(id) > recency(of_thread)) of_thread = id;
      ContextId& of_process = by_pid_.try_emplace(tables.contexts[id].pid, id).first->second;
      if (std::pair(is_main(id), recency(id)) > std::pair(is_main(of_process), recency(of_process)))
        of_process = id;
    }
  }

  std::unordered_map<std::int32_t, ContextId> by_tid_, by_pid_;
};

/// What a key of the whole row is made from.
struct RowKeyInput {
  Store& store;
  Resolver& resolver;
  const Naming& naming;
  ThreadNames& thread_names;
  const ContextRecord& context;
  StringId parent;
  const Stack& branch;        ///< Only for `Table::branches`.
  std::string_view argument;  ///< What follows the colon, as in `label:KEY`.
};

/// A sort key. It has `of_row` if all frames of a row share its value, and otherwise `of_frame`.
struct KeyDefinition {
  SortKey key;
  KeyOrder order = KeyOrder::text;
  KeyValue (*of_row)(const RowKeyInput&) = nullptr;
  KeyValue (*of_frame)(const Places&, LocationId) = nullptr;
  Resolution resolution = Resolution::none;
  bool takes_argument = false;
  bool needs_parent = false;
};

}  // namespace PERFHIST_NAMESPACE::detail
