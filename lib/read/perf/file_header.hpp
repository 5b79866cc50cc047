#pragma once
#include <cstdint>

#include "read/input.hpp"
#include "read/perf/session.hpp"

namespace perfhist::read::perf {

struct FileHeader {
  bool swapped = false;
  std::uint64_t data_begin = 0;
  std::uint64_t data_end = 0;  ///< Within the file.
  /// What is wrong that still lets the records be read. To be reported after them.
  Status flaw;
};

/// Gives the session the events and features of a recording in the file layout.
FileHeader read_file_header(Input& input, Session& session);

}  // namespace perfhist::read::perf
