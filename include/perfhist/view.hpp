#pragma once
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "perfhist/filter.hpp"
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
  /// The outermost frame that matches this becomes the sample's leaf, and what it called is dropped.
  std::optional<std::string> ignore_callees;
  std::vector<Filter> filters;
  bool relative = false;  ///< Shares are of the visible samples, not of all.
};

/// What a snapshot was made from.
struct Totals {
  Weight all;  ///< Hidden samples included.
  Weight visible;
  /// What shares are of: the period of all, or if relative of the visible, with negative rows by magnitude.
  std::int64_t base = 0;
  std::int64_t scale = 1;  ///< Counts and periods are in units of 1/`scale`.

  /// `period` as a share, where 1 is all.
  double share(std::int64_t period) const {
    return base != 0 ? static_cast<double>(period) / static_cast<double>(base) : 0;
  }
};

}  // namespace perfhist
