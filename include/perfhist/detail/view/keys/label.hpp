#pragma once
#include <cstdint>
#include <string>

#include "perfhist/detail/view/keys/key_definition.hpp"

namespace PERFHIST_NAMESPACE::detail::keys {

/// The value of the label `key`. If a row has several such labels, the least value counts.
inline KeyValue label_value(const RowKeyInput& row, std::string_view key) {
  const Tables& tables = row.store.tables();
  KeyValue least{.text = kUnknownString, .unknown = true};
  for (const LabelId id : tables.label_set(row.context.labels)) {
    const LabelRecord& label = tables.labels[id];
    if (tables.strings[label.key] != key) continue;
    const KeyValue value{
        .number = static_cast<std::uint64_t>(label.number),
        .text = label.text != kNoId ? label.text : row.store.intern(std::to_string(label.number))};
    if (std::is_lt(compare(tables, KeyOrder::signed_number, value, least))) least = value;
  }
  return least;
}

inline constexpr KeyDefinition label{
    .key = {"label", "Label", KeyType::text, dimension::labels},
    .order = KeyOrder::signed_number,
    .of_row = [](const RowKeyInput& row) { return label_value(row, row.argument); },
    .takes_argument = true};

}  // namespace PERFHIST_NAMESPACE::detail::keys
