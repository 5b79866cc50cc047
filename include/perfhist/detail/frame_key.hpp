#pragma once
// How callchains and streams compare and show frames.
#include <compare>
#include <tuple>

#include "perfhist/detail/keys/symbol.hpp"
#include "perfhist/view.hpp"

namespace perfhist::detail {

/// Needs the location resolved.
inline KeyValue frame_value(const Tables& tables, FrameKey key, LocationId location) {
  KeyValue value = keys::symbol_value(tables, location);
  const Source& source = tables.symbol_at(location);
  value.detail = source.inlined ? 1 : 0;
  if (key == FrameKey::address && !value.unknown) {
    value.number = tables.locations[location].offset() - tables.dso_at(location).origin;
  }
  return value;
}

/// The frame with only what `key` compares, so that it does not matter which of equal locations shows.
inline Frame shown_frame(const Tables& tables, FrameKey key, LocationId location) {
  Frame frame = tables.frame_at(location);
  frame.file = "";
  frame.line = 0;
  if (key == FrameKey::function && !frame.function.empty()) frame.address = frame.symbol_offset = 0;
  return frame;
}

/// The order of frames that tie: by name, and those with none last.
inline std::strong_ordering compare_frames(const Tables& tables, FrameKey key, LocationId a, LocationId b) {
  if (a == b) return std::strong_ordering::equal;
  return compare(tables, KeyOrder::text, frame_value(tables, key, a), frame_value(tables, key, b));
}

}  // namespace perfhist::detail
