#pragma once
#include <compare>
#include <cstdint>
#include <tuple>
#include <utility>

#include "perfhist/detail/store/tables.hpp"

namespace PERFHIST_NAMESPACE::detail {

/// What a sort key or frame key makes of a row or frame. Things with equal values are grouped.
struct KeyValue {
  std::uint64_t number = 0;
  StringId text = kEmptyString;
  StringId owner = kEmptyString;  ///< Tells apart values that look the same, such as symbols of two objects.
  StringId file = kEmptyString;
  std::uint32_t detail = 0;  ///< A last tie-breaker. It decides order, so it must not be an id.
  Mode mode = Mode::user;
  bool unknown = false;
  bool inlined = false;
  StringId path = kEmptyString;  ///< The source file's whole path. By name, only a function has one.

  bool operator==(const KeyValue&) const = default;
  template <typename H>
  friend H AbslHashValue(H state, const KeyValue& v) {
    return H::combine(std::move(state), v.number + v.detail + (std::uint64_t{to_index(v.path)} << 40),
                      std::uint64_t{to_index(v.text)} << 32 | to_index(v.owner));
  }
};

/// Which member of two values is compared first. Unknown values always come last.
enum class KeyOrder : std::uint8_t { text, signed_number, unsigned_number, descending_number };

/// Orders by content, never by id.
inline std::strong_ordering compare(const Tables& tables, KeyOrder order, const KeyValue& a,
                                    const KeyValue& b) {
  const auto by_text = [&](StringId x, StringId y) {
    return x == y ? std::strong_ordering::equal : tables.strings[x] <=> tables.strings[y];
  };
  if (a.unknown != b.unknown) return a.unknown <=> b.unknown;
  if (order == KeyOrder::text && a.text != b.text) return by_text(a.text, b.text);
  if (a.number != b.number) {
    if (order == KeyOrder::descending_number) return b.number <=> a.number;
    if (order != KeyOrder::signed_number) return a.number <=> b.number;
    return static_cast<std::int64_t>(a.number) <=> static_cast<std::int64_t>(b.number);
  }
  if (a.text != b.text) return by_text(a.text, b.text);
  if (a.owner != b.owner) return by_text(a.owner, b.owner);
  if (a.file != b.file) return by_text(a.file, b.file);
  if (a.path != b.path) return by_text(a.path, b.path);
  return std::tuple(a.detail, a.mode, a.inlined) <=> std::tuple(b.detail, b.mode, b.inlined);
}

}  // namespace PERFHIST_NAMESPACE::detail
