#pragma once
#include <cstdint>
#include <string>

#include "perfhist/mapping.hpp"
#include "read/records/record.hpp"

namespace PERFHIST_NAMESPACE::read::perf {

/// An MMAP or MMAP2 record. It cannot be copied, as the mapping points into it.
struct MmapRecord {
  explicit MmapRecord(const Record& record);
  MmapRecord(const MmapRecord&) = delete;
  MmapRecord& operator=(const MmapRecord&) = delete;

  /// Whether it maps into a process of the host, and not into a kernel or a guest.
  bool is_of_user() const {
    return mapping.mode != Mode::kernel && mapping.mode != Mode::guest_kernel &&
           mapping.mode != Mode::guest_user;
  }

  Mapping mapping;
  std::string build_id;
};

}  // namespace PERFHIST_NAMESPACE::read::perf
