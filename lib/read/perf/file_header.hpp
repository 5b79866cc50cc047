#pragma once
#include <cstdint>

#include "read/base/input.hpp"
#include "read/perf/session.hpp"

namespace PERFHIST_NAMESPACE::read::perf {

struct FileHeader {
  bool swapped = false;
  std::uint64_t data_begin = 0;
  std::uint64_t data_end = 0;  ///< Within the file.
  /// A flaw that still lets the records be read. It is reported after them.
  Status flaw;
};

/// Gives the session the events and features of a recording in the file layout.
FileHeader read_file_header(Input& input, Session& session);

}  // namespace PERFHIST_NAMESPACE::read::perf
