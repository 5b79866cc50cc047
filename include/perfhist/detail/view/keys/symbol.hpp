#pragma once
// Sort keys for the object and the function of a frame.
#include "perfhist/detail/view/keys/key_definition.hpp"

namespace PERFHIST_NAMESPACE::detail::keys {

inline KeyValue dso_value(const Places& places, LocationId location) {
  const StringId name = places.dso_name(location);
  return {.text = name, .unknown = name == kUnknownString};
}

/// Two functions of one name are different values, and so are two bare addresses. A view by name keeps
/// only those apart that have different paths. An inlined function is one value wherever it was inlined.
inline KeyValue symbol_value(const Places& places, LocationId id) {
  const Location& location = places.tables.locations[id];
  const Source& symbol = places.symbol(id);
  const bool unknown = symbol.function == kEmptyString;
  KeyValue value{.text = unknown ? kUnknownString : places.function(id),
                 .owner = places.dso_name(id),
                 .unknown = unknown};
  value.mode = location.mode();
  value.path = places.entry_path(id);
  if (!places.naming.by_name && !symbol.inlined)
    value.number = unknown ? location.offset() : symbol.start - places.tables.dso_at(id).origin;
  return value;
}

inline KeyValue symoff_value(const Places& places, LocationId id) {
  KeyValue value = symbol_value(places, id);
  if (!value.unknown && !places.naming.by_name)
    value.detail =
        static_cast<std::uint32_t>(places.tables.symbol_at(id).start - places.tables.dso_at(id).origin);
  value.number = places.offset(id);
  return value;
}

inline constexpr KeyDefinition dso{.key = {"dso", "Shared Object"}, .of_frame = dso_value};

inline constexpr KeyDefinition symbol{
    .key = {"symbol", "Symbol", KeyType::symbol}, .of_frame = symbol_value, .resolution = Resolution::symbol};

inline constexpr KeyDefinition symoff{.key = {"symoff", "Symbol Offset", KeyType::offset},
                                      .of_frame = symoff_value,
                                      .resolution = Resolution::symbol};

}  // namespace PERFHIST_NAMESPACE::detail::keys
