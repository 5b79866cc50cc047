#pragma once
#include "perfhist/detail/view/keys/key_definition.hpp"

namespace PERFHIST_NAMESPACE::detail::keys {

inline constexpr KeyDefinition parent{.key = {"parent", "Parent symbol", KeyType::text, dimension::callchain},
                                      .of_row =
                                          [](const RowKeyInput& row) {
                                            return KeyValue{.text = row.parent,
                                                            .unknown = row.parent == kOtherString};
                                          },
                                      .needs_parent = true};

}  // namespace PERFHIST_NAMESPACE::detail::keys
