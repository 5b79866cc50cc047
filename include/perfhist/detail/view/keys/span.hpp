#pragma once
#include "perfhist/detail/view/keys/label.hpp"
#include "perfhist/span.hpp"

namespace PERFHIST_NAMESPACE::detail::keys {

inline constexpr KeyDefinition span{
    .key = {"span", "Span", KeyType::text, dimension::labels},
    .of_row = [](const RowKeyInput& row) { return label_value(row, span_label::name); }};

inline constexpr KeyDefinition request{
    .key = {"request", "Request", KeyType::text, dimension::labels},
    .of_row = [](const RowKeyInput& row) { return label_value(row, span_label::request_name); }};

}  // namespace PERFHIST_NAMESPACE::detail::keys
