#pragma once
// The sort key for the innermost function at an address, which may have been inlined.
#include "perfhist/detail/view/keys/symbol.hpp"

namespace PERFHIST_NAMESPACE::detail::keys {

inline KeyValue srcfunc_value(const Places& places, LocationId id) {
  const LocationId innermost = places.tables.lines[id].innermost;
  KeyValue value = symbol_value(places, innermost);
  value.inlined = places.tables.is_inlined(innermost);
  // GCC gives a local function only its bare name, such as `operator()`.
  if (const Source& source = places.tables.symbol_at(innermost);
      source.declared_at != 0 && !places.naming.by_name) {
    value.path = source.declared_in;
    value.detail = source.declared_at;
  }
  return value;
}

inline constexpr KeyDefinition srcfunc{.key = {"srcfunc", "Source Function", KeyType::symbol},
                                       .of_frame = srcfunc_value,
                                       .resolution = Resolution::innermost};

}  // namespace PERFHIST_NAMESPACE::detail::keys
