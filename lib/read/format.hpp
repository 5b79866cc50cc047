#pragma once
#include <cstdint>
#include <string>
#include <string_view>

#include "perfhist/read.hpp"
#include "read/input.hpp"
#include "read/read_error.hpp"

namespace perfhist::read {

/// Where a reader puts what it finds.
struct Destination {
  Evlist& evlist;
  const ReadOptions& options;
  std::string source;  ///< The profile's name in messages.

  void warn(const std::string& text) const {
    detail::Access::state(evlist).warnings.add(source + ": " + text);
  }

  void report_progress(std::uint64_t done, std::uint64_t total) const {
    if (options.progress && !options.progress(done, total))
      fail(ErrorCode::canceled, "the progress callback said stop");
  }
};

struct Format {
  const char* name;
  bool (*recognizes)(std::string_view first_bytes);
  void (*read)(Input& input, const Destination& destination);  ///< Throws `ReadError`.
};

extern const Format kPerfData;

}  // namespace perfhist::read
