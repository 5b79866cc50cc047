#pragma once
// Sort keys for the object and the function of a frame.
#include "perfhist/detail/key_definition.hpp"

namespace perfhist::detail::keys {

inline KeyValue dso_value(const Tables& tables, LocationId location) {
  const StringId name = tables.dso_at(location).name;
  return {.text = name, .unknown = name == kUnknownString};
}

/// Two functions of one name are two values, and so are two addresses with no symbol.
inline KeyValue symbol_value(const Tables& tables, LocationId id) {
  const Location& location = tables.locations[id];
  const DsoRecord& dso = tables.dsos[location.dso()];
  const Source& symbol = tables.symbol_at(id);
  const bool unknown = symbol.function == kEmptyString;
  return {.number = unknown ? location.offset() : symbol.start - dso.origin,
          .text = unknown ? kUnknownString : symbol.function,
          .owner = dso.name,
          .mode = location.mode(),
          .unknown = unknown};
}

inline constexpr KeyDefinition dso{.key = {"dso", "Shared Object"}, .of_frame = dso_value};

inline constexpr KeyDefinition symbol{
    .key = {"symbol", "Symbol", KeyType::symbol}, .of_frame = symbol_value, .resolution = Resolution::symbol};

}  // namespace perfhist::detail::keys
