#pragma once
#include "perfhist/detail/store/thread_state.hpp"
#include "perfhist/detail/view/keys/label.hpp"

namespace PERFHIST_NAMESPACE::detail::keys {

inline constexpr KeyDefinition state{
    .key = {"state", "State", KeyType::text, dimension::labels},
    .of_row = [](const RowKeyInput& row) { return label_value(row, kStateLabel); }};

}  // namespace PERFHIST_NAMESPACE::detail::keys
