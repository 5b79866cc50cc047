#pragma once
#include <cstdint>
#include <string_view>

#include "perfhist/sample.hpp"

namespace PERFHIST_NAMESPACE {

/// How a key's values are meant to be shown.
enum class KeyType : std::uint8_t {
  text,        ///< `text`; a label that is a number has it in decimal.
  number,      ///< `number`
  thread,      ///< The id in `number`, the name in `text`.
  time,        ///< Nanoseconds in `number`.
  symbol,      ///< `mode` and `text`; if unknown, the address in `number`, or 0 by name.
  offset,      ///< As a symbol, with the offset into it in `number`.
  per_sample,  ///< `number` is of one sample. Show it times the entry's count.
  size,        ///< Bytes in `number`, unless unknown.
};

/// Something that entries can be grouped by. The texts end in a NUL.
struct SortKey {
  std::string_view name = {};
  std::string_view header = {};  ///< perf's column header.
  KeyType type = KeyType::text;
  std::uint32_t needs = 0;    ///< Bits of `dimension`: what the evlist must keep.
  std::uint32_t level = 0;    ///< In a hierarchy, the level that it groups.
  bool is_of_access = false;  ///< It describes a memory access, which readers keep only in mem mode.
};

/// An entry's value for one sort key.
struct HistKey {
  std::string_view text = {};  ///< Ends in a NUL.
  std::int64_t number = 0;
  Mode mode = Mode::user;
  bool unknown = false;  ///< No symbol, object, parent or label.
  bool inlined = false;
  std::string_view path =
      "";  ///< The whole path of the source file that tells this value from others, if one does.
};

}  // namespace PERFHIST_NAMESPACE
