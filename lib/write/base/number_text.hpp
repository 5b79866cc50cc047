// Numbers as text, without printf, a locale or an allocation.
#pragma once
#include <charconv>
#include <cstdint>
#include <iterator>
#include <string>

#include "perfhist/sample.hpp"
#include "write/base/analysis.hpp"

namespace PERFHIST_NAMESPACE::write {

/// Pads with zeros to `min_digits`.
inline void append_unsigned(std::string& out, std::uint64_t value, std::size_t min_digits = 0,
                            int base = 10) {
  char digits[24];
  const auto length =
      static_cast<std::size_t>(std::to_chars(digits, std::end(digits), value, base).ptr - digits);
  if (length < min_digits) out.append(min_digits - length, '0');
  out.append(digits, length);
}

inline void append_integer(std::string& out, std::int64_t value, std::size_t min_digits = 0) {
  if (value < 0) out += '-';
  append_unsigned(out, magnitude(value), min_digits);
}

/// As printf's "%#.*x", which perf uses: zero has no prefix.
inline void append_address(std::string& out, std::uint64_t address, std::size_t min_digits = 0) {
  if (address != 0) out += "0x";
  append_unsigned(out, address, min_digits, 16);
}

/// As printf's "%.2f%%".
inline void append_percent(std::string& out, std::int64_t part, std::int64_t base) {
  if (base > 0 && part >= 0 && part < base / 20'001) {  // A fast path for most rows of a long report.
    out += "0.00%";
    return;
  }
  char digits[32];  // The largest share, 100 times 2^63, has 21 digits before the point.
  const char* end =
      std::to_chars(digits, std::end(digits), percent_of(part, base), std::chars_format::fixed, 2).ptr;
  out.append(digits, static_cast<std::size_t>(end - digits));
  out += '%';
}

}  // namespace PERFHIST_NAMESPACE::write
