// The events of a heap profile. No format says more of them than their names, which are pprof's.
#pragma once
#include <array>
#include <string_view>

#include "perfhist/namespace.hpp"

namespace PERFHIST_NAMESPACE::detail {

struct HeapEvent {
  std::string_view name, unit;
  bool is_level = false;  ///< Its samples are changes to an amount.
};

inline constexpr std::array<HeapEvent, 5> kHeapEvents = {{{"alloc_objects", "count"},
                                                          {"alloc_space", "bytes"},
                                                          {"inuse_objects", "count", true},
                                                          {"inuse_space", "bytes", true},
                                                          {"peak_space", "bytes"}}};

}  // namespace PERFHIST_NAMESPACE::detail
