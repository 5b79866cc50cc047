#pragma once
#include <string_view>

#include "perfhist/detail/base/compiled.hpp"
#include "perfhist/detail/view/keys/key_table.hpp"
#include "perfhist/sort_keys.hpp"

namespace PERFHIST_NAMESPACE {

PERFHIST_FUNCTION Result<SortKey> find_sort_key(std::string_view name) {
  const Result<const detail::KeyDefinition*> definition = detail::find_key_definition(name);
  if (!definition.ok()) return definition.status();
  return (*definition)->key;
}

}  // namespace PERFHIST_NAMESPACE
