#pragma once
// Conversions that several handles need.
#include "perfhist/perfhist.h"
#include "perfhist/sample.hpp"
#include "perfhist/sort_key.hpp"
#include "perfhist/view.hpp"
#include "structs.hpp"

namespace perfhist::capi {

inline Mode to_mode(std::uint32_t mode) { return known_value(mode, Mode::unknown, "mode"); }

ViewOptions to_view(const ph_view_opts* given);

/// The texts of results end in a NUL, so they are lent as they are.
inline ph_frame from_frame(const Frame& frame) {
  return {.sz = sizeof(ph_frame),
          .function = frame.function.data(),
          .file = frame.file.data(),
          .dso = frame.dso.data(),
          .address = frame.address,
          .symbol_offset = frame.symbol_offset,
          .line = frame.line,
          .mode = static_cast<std::uint32_t>(frame.mode),
          .flags = flag_if(frame.inlined, PH_FRAME_INLINED)};
}

}  // namespace perfhist::capi
