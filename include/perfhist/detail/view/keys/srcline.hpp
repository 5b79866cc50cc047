#pragma once
// Sort keys for the source of a frame.
#include "perfhist/detail/view/keys/key_definition.hpp"

namespace PERFHIST_NAMESPACE::detail::keys {

inline KeyValue srcline_value(const Places& places, LocationId id) {
  return {.text = places.tables.lines[id].srcline, .path = places.line_path(id)};
}

inline KeyValue srcfile_value(const Places& places, LocationId id) {
  const StringId name = places.tables.lines[id].file_name;
  return {.text = name == kEmptyString ? kUnknownString : name,
          .unknown = name == kEmptyString,
          .path = places.line_path(id)};
}

inline constexpr KeyDefinition srcline{
    .key = {"srcline", "Source:Line"}, .of_frame = srcline_value, .resolution = Resolution::line};

inline constexpr KeyDefinition srcfile{
    .key = {"srcfile", "Source File"}, .of_frame = srcfile_value, .resolution = Resolution::line};

}  // namespace PERFHIST_NAMESPACE::detail::keys
