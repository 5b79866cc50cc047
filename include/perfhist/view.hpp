#pragma once
#include <cstdint>
#include <string>

#include "perfhist/sample.hpp"

namespace perfhist {

/// When two frames of a callchain or stream are the same.
enum class FrameKey : std::uint8_t {
  function,  ///< The same function; with no symbol, the same address.
  address,   ///< The same offset in the same object.
};

/// Which samples and frames a snapshot is made from.
struct ViewOptions {
  FrameKey frame_key = FrameKey::function;
  std::uint32_t max_stack = 0;   ///< Keep only this many innermost frames; 0 for all.
  bool hide_unresolved = false;  ///< Leave out samples and frames that have no symbol.
  bool exclude_other = false;    ///< Hide samples with no frame that matches `parent`.
  /// For the `parent` sort key: an extended regular expression.
  std::string parent = "^sys_|^do_page_fault";
};

/// What a snapshot was made from.
struct Totals {
  Weight all;  ///< Hidden samples included.
  Weight visible;
  std::int64_t base = 0;  ///< What shares are of: the period, with negative rows taken by their magnitude.

  /// `period` as a share, where 1 is all.
  double share(std::int64_t period) const {
    return base != 0 ? static_cast<double>(period) / static_cast<double>(base) : 0;
  }
};

}  // namespace perfhist
