#pragma once
// Sort keys for who ran a sample, where and when.
#include <cstdint>

#include "perfhist/detail/view/keys/key_definition.hpp"

namespace PERFHIST_NAMESPACE::detail::keys {

inline KeyValue named_id(std::int32_t id, StringId name) {
  return {.number = static_cast<std::uint64_t>(id), .text = name};
}

inline constexpr KeyDefinition comm{
    .key = {"comm", "Command", KeyType::text, dimension::comm},
    .of_row = [](const RowKeyInput& row) { return KeyValue{.text = row.context.comm}; }};

inline constexpr KeyDefinition tid{
    .key = {"tid", "Tid:Command", KeyType::thread, dimension::comm | dimension::thread},
    .order = KeyOrder::signed_number,
    .of_row = [](const RowKeyInput& row) {
      return named_id(row.context.tid, row.thread_names.of_thread(row.store, row.context.tid));
    }};

/// As in perf, this is the thread. The process is `tgid`.
inline constexpr KeyDefinition pid{
    .key = {"pid", "Pid:Command", tid.key.type, tid.key.needs}, .order = tid.order, .of_row = tid.of_row};

inline constexpr KeyDefinition tgid{
    .key = {"tgid", "Tgid:Command", tid.key.type, tid.key.needs},
    .order = tid.order,
    .of_row = [](const RowKeyInput& row) {
      return named_id(row.context.pid, row.thread_names.of_process(row.store, row.context.pid));
    }};

inline constexpr KeyDefinition cpu{.key = {"cpu", "CPU", KeyType::number, dimension::cpu},
                                   .order = KeyOrder::signed_number,
                                   .of_row = [](const RowKeyInput& row) {
                                     return KeyValue{.number = static_cast<std::uint64_t>(row.context.cpu)};
                                   }};

inline constexpr KeyDefinition socket{
    .key = {"socket", "Socket", KeyType::number, dimension::cpu},
    .order = KeyOrder::signed_number,
    .of_row = [](const RowKeyInput& row) {
      return KeyValue{.number = static_cast<std::uint64_t>(row.topology.socket_of(row.context.cpu))};
    }};

inline constexpr KeyDefinition time{
    .key = {"time", "Time", KeyType::time, dimension::time},
    .order = KeyOrder::unsigned_number,
    .of_row = [](const RowKeyInput& row) { return KeyValue{.number = row.context.time}; }};

}  // namespace PERFHIST_NAMESPACE::detail::keys
