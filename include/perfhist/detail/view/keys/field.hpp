// The sort key for a field of a tracepoint, which the perf.data reader adds as labels.
#pragma once
#include "perfhist/detail/view/keys/label.hpp"

namespace PERFHIST_NAMESPACE::detail::keys {

inline constexpr std::string_view kFieldPrefix = "field:";

/// A number that the kernel prints as other text, such as a task's state, has a label for each.
inline KeyValue field_value(const RowKeyInput& row) {
  const std::string key = std::string(kFieldPrefix).append(row.argument);
  KeyValue value = label_value(row, key);
  StringId text = value.text;
  const Tables& tables = row.store.tables();
  for (const LabelId id : tables.label_set(row.context.labels)) {
    const LabelRecord& label = tables.labels[id];
    if (tables.strings[label.key] != key) continue;
    if (label.text != kNoId) {
      text = label.text;
    } else {
      value.number = static_cast<std::uint64_t>(label.number);
    }
  }
  value.text = text;
  return value;
}

inline constexpr KeyDefinition field{.key = {"field", "Field", KeyType::text, dimension::labels},
                                     .order = KeyOrder::signed_number,
                                     .of_row = field_value,
                                     .takes_argument = true};

}  // namespace PERFHIST_NAMESPACE::detail::keys
