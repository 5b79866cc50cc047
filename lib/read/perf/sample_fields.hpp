#pragma once
#include <cstdint>
#include <string_view>

#include "read/perf/attr.hpp"
#include "read/perf/record.hpp"

namespace perfhist::read::perf {

/// The fields of a SAMPLE record. Lists are views of its bytes, in the writer's byte order.
struct SampleFields {
  std::uint64_t ip = 0;
  std::int32_t pid = -1;
  std::int32_t tid = -1;
  std::uint64_t time = 0;
  std::int32_t cpu = -1;
  std::uint64_t period = 0;
  std::string_view callchain;
  std::string_view branches;
};

SampleFields parse_sample(const Attr& attr, const Record& record);

}  // namespace perfhist::read::perf
