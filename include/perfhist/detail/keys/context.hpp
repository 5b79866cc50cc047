#pragma once
// Sort keys for who ran a sample, where and when.
#include <cstdint>

#include "perfhist/detail/key_definition.hpp"

namespace perfhist::detail::keys {

inline KeyValue of_thread(const RowKeyInput& row, std::int32_t tid) {
  const StringId name = row.thread_names.of(row.store, tid);
  return {.number = static_cast<std::uint64_t>(tid), .text = name != kNone ? name : kEmptyString};
}

inline constexpr KeyDefinition comm{
    .key = {"comm", "Command", KeyType::text, dimension::comm},
    .of_row = [](const RowKeyInput& row) { return KeyValue{.text = row.context.comm}; }};

inline constexpr KeyDefinition tid{
    .key = {"tid", "Tid:Command", KeyType::thread, dimension::comm | dimension::thread},
    .order = KeyOrder::signed_number,
    .of_row = [](const RowKeyInput& row) { return of_thread(row, row.context.tid); }};

/// As in perf, this is the thread. The process is `tgid`.
inline constexpr KeyDefinition pid{
    .key = {"pid", "Pid:Command", tid.key.type, tid.key.needs}, .order = tid.order, .of_row = tid.of_row};

inline constexpr KeyDefinition tgid{
    .key = {"tgid", "Tgid:Command", tid.key.type, tid.key.needs},
    .order = tid.order,
    .of_row = [](const RowKeyInput& row) { return of_thread(row, row.context.pid); }};

inline constexpr KeyDefinition cpu{.key = {"cpu", "CPU", KeyType::number, dimension::cpu},
                                   .order = KeyOrder::signed_number,
                                   .of_row = [](const RowKeyInput& row) {
                                     return KeyValue{.number = static_cast<std::uint64_t>(row.context.cpu)};
                                   }};

inline constexpr KeyDefinition time{
    .key = {"time", "Time", KeyType::time, dimension::time},
    .order = KeyOrder::unsigned_number,
    .of_row = [](const RowKeyInput& row) { return KeyValue{.number = row.context.time}; }};

}  // namespace perfhist::detail::keys
