#pragma once
#include <string_view>

#include "read/destination.hpp"
#include "read/input.hpp"

namespace perfhist::read {

struct Format {
  const char* name;
  bool (*recognizes)(std::string_view first_bytes);
  void (*read)(Input& input, Destination& destination);  ///< Throws `ReadError`.
};

extern const Format kPerfData;

/// Tells the format from the content, and reads it.
Status read_path(const std::string& path, Destination& destination);

}  // namespace perfhist::read
