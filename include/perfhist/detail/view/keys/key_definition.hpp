#pragma once
#include <cstdint>
#include <string_view>

#include "perfhist/detail/evlist/evlist_state.hpp"
#include "perfhist/detail/view/keys/key_value.hpp"
#include "perfhist/detail/view/naming.hpp"
#include "perfhist/sort_key.hpp"

namespace PERFHIST_NAMESPACE::detail {

/// What a key of the whole row is made from.
struct RowKeyInput {
  Store& store;
  Resolver& resolver;
  const Naming& naming;
  ThreadNames& thread_names;
  const Topology& topology;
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
