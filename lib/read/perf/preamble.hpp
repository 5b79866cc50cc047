#pragma once
// The magic and the header size that every layout starts with.
#include <cstdint>
#include <string_view>

#include "read/base/cursor.hpp"

namespace PERFHIST_NAMESPACE::read::perf {

/// The pipe layout's header is no more than this.
inline constexpr std::size_t kPreambleSize = 16;

inline bool has_magic(std::string_view bytes) {
  return bytes.starts_with("PERFILE2") || bytes.starts_with("2ELIFREP") || bytes.starts_with("PERFFILE");
}

struct Preamble {
  bool swapped;
  std::uint64_t header_size;
};

/// The byte order is told from the size, as the first version's magic is the same in both.
inline Preamble parse_preamble(std::string_view bytes) {
  const bool swapped = Cursor(bytes.substr(8), false).u64() > UINT32_MAX;
  return {swapped, Cursor(bytes.substr(8), swapped).u64()};
}

}  // namespace PERFHIST_NAMESPACE::read::perf
