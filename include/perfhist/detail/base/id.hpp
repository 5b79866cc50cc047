// Typed 32-bit ids. Each kind is an `enum class` with no values, so that one kind cannot pass for another.
#pragma once
#include <concepts>
#include <cstdint>
#include <type_traits>

#include "perfhist/sample.hpp"

namespace PERFHIST_NAMESPACE::detail {

/// A typed id, or a plain index for a table that is private to one algorithm.
template <typename T>
concept AnyId = std::same_as<T, std::uint32_t> || std::same_as<std::underlying_type_t<T>, std::uint32_t>;

template <AnyId Id>
[[gnu::always_inline]] constexpr std::uint32_t to_index(Id id) {
  return static_cast<std::uint32_t>(id);
}

/// The absent id of every kind.
inline constexpr struct NoId {
  template <AnyId Id>
  [[gnu::always_inline]] constexpr operator Id() const {
    return Id{kNone};
  }
  template <AnyId Id>
  [[gnu::always_inline]] constexpr bool operator==(Id id) const {
    return to_index(id) == kNone;
  }
} kNoId;

/// Consecutive ids, for a range-for. The end is fixed, so the loop may append to its table.
template <AnyId Id>
struct IdRange {
  struct Iterator {
    Id operator*() const { return Id{index}; }
    void operator++() { ++index; }
    bool operator==(const Iterator&) const = default;
    std::uint32_t index;
  };

  Iterator begin() const { return {first}; }
  Iterator end() const { return {last}; }

  std::uint32_t first, last;
};

}  // namespace PERFHIST_NAMESPACE::detail
