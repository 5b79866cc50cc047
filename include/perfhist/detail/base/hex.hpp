#pragma once
#include <array>
#include <charconv>
#include <cstdint>
#include <string>

#include "perfhist/namespace.hpp"

namespace PERFHIST_NAMESPACE::detail {

inline std::string hex_digits(std::uint64_t value) {
  std::array<char, 16> digits{};
  return {digits.data(), std::to_chars(digits.data(), digits.data() + digits.size(), value, 16).ptr};
}

}  // namespace PERFHIST_NAMESPACE::detail
