#pragma once
#include "perfhist/detail/key_definition.hpp"

namespace perfhist::detail::keys {

inline constexpr KeyDefinition parent{.key = {"parent", "Parent symbol", KeyType::text, dimension::callchain},
                                      .of_row =
                                          [](const RowKeyInput& row) {
                                            return KeyValue{.text = row.parent,
                                                            .unknown = row.parent == kOtherString};
                                          },
                                      .needs_parent = true};

}  // namespace perfhist::detail::keys
