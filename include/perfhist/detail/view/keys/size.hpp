#pragma once
// Sort keys for the bytes of a frame's function, and of its object's code.
#include "perfhist/detail/view/keys/key_definition.hpp"

namespace PERFHIST_NAMESPACE::detail::keys {

inline KeyValue size_value(std::uint64_t size) {
  return {.number = size, .text = size != 0 ? kEmptyString : kUnknownString, .unknown = size == 0};
}

inline constexpr KeyDefinition symbol_size{
    .key = {"symbol_size", "Symbol size", KeyType::size},
    .order = KeyOrder::descending_number,
    .of_frame = [](const Places& places, LocationId id) { return size_value(places.symbol(id).size); },
    .resolution = Resolution::symbol};

inline constexpr KeyDefinition dso_size{.key = {"dso_size", "DSO size", KeyType::size},
                                        .order = KeyOrder::descending_number,
                                        .of_frame = [](const Places& places, LocationId id) {
                                          return size_value(places.tables.dso_at(id).map_size);
                                        }};

}  // namespace PERFHIST_NAMESPACE::detail::keys
