#pragma once
#include <string_view>

#include "perfhist/detail/view/keys/key_table.hpp"
#include "perfhist/sort_key.hpp"
#include "perfhist/status.hpp"

namespace PERFHIST_NAMESPACE {

/// Describes the key that `name` selects: a key's name or a prefix of it in any case, or `label:KEY`.
inline Result<SortKey> find_sort_key(std::string_view name) {
  const Result<const detail::KeyDefinition*> definition = detail::find_key_definition(name);
  if (!definition.ok()) return definition.status();
  return (*definition)->key;
}

}  // namespace PERFHIST_NAMESPACE
