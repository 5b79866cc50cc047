#pragma once
// How callchains and streams compare and show frames.
#include <compare>
#include <string>
#include <tuple>

#include "perfhist/detail/view/keys/symbol.hpp"
#include "perfhist/view.hpp"

namespace PERFHIST_NAMESPACE::detail {

inline Resolution resolution_of(FrameKey key) {
  return key == FrameKey::function ? Resolution::symbol : Resolution::line;
}

/// Needs the location resolved as far as `resolution_of(key)`.
inline KeyValue frame_value(const Places& places, FrameKey key, LocationId location) {
  KeyValue value = keys::symbol_value(places, location);
  value.path = places.function_path(location);
  if (key == FrameKey::srcline && places.tables.lines[location].file != kEmptyString) {
    value.number = places.tables.lines[location].line;
  } else if (key != FrameKey::function) {
    value = keys::symoff_value(places, location);
  }
  if (key != FrameKey::function) {
    value.file = places.tables.lines[location].file_name;
    value.path = places.line_path(location);
  }
  // A named frame may have a line but no address, and an address has another line as a return address.
  if (key == FrameKey::address) value.detail += places.tables.lines[location].line;
  value.inlined = places.tables.symbol_at(location).inlined;
  return value;
}

/// The frame with only the members that `key` compares, so that all equal locations show the same frame.
inline Frame shown_frame(const Places& places, FrameKey key, LocationId location) {
  Frame frame = places.frame(location, key != FrameKey::function);
  if (key == FrameKey::function) {
    frame.file = "";
    frame.line = 0;
    if (!frame.function.empty() || places.naming.by_name) frame.address = frame.symbol_offset = 0;
    return frame;
  }
  frame.file = places.tables.strings[places.tables.lines[location].file_name];
  if (key == FrameKey::srcline && !frame.file.empty()) frame.address = frame.symbol_offset = 0;
  if (places.naming.by_name && !frame.function.empty()) frame.address = frame.symbol_offset;
  return frame;
}

/// The order of frames that tie: by name, and those with none last.
inline std::strong_ordering compare_frames(const Places& places, FrameKey key, LocationId a, LocationId b) {
  if (a == b) return std::strong_ordering::equal;
  return compare(places.tables, KeyOrder::text, frame_value(places, key, a), frame_value(places, key, b));
}

/// Packs texts and numbers into bytes that compare as the values would, one by one. Snapshots of different
/// evlists have no ids in common, so they are paired by these.
class PairingKey {
 public:
  PairingKey& add(std::string_view text) {
    bytes_.append(text).push_back('\0');
    return *this;
  }
  PairingKey& add(std::uint64_t number) {
    for (int shift = 56; shift >= 0; shift -= 8) bytes_.push_back(static_cast<char>(number >> shift));
    return *this;
  }

  /// Adds a shown frame. Where it has an address, its line is left out, as that may differ between builds.
  PairingKey& add(const Frame& frame) {
    add(frame.function).add(frame.dso).add(frame.address);
    return frame.address != 0 ? *this : add(frame.file.empty() ? frame.path : frame.file).add(frame.line);
  }

  const std::string& bytes() const { return bytes_; }

 private:
  std::string bytes_;
};

}  // namespace PERFHIST_NAMESPACE::detail
