#pragma once
#include <cstdint>
#include <optional>
#include <string>

#include "read/base/cursor.hpp"

namespace PERFHIST_NAMESPACE::read::perf {

/// A bit of `branch_sample_type`, newer than the oldest kernel headers that we build with.
inline constexpr std::uint64_t kBranchCounters = 1U << 19;

/// What we use of a `perf_event_attr`.
struct Attr {
  std::uint32_t type = 0;
  std::uint64_t config = 0;
  std::uint64_t sample_period = 0;
  std::uint64_t sample_type = 0;
  std::uint64_t read_format = 0;
  std::uint64_t branch_sample_type = 0;
  std::uint64_t sample_regs_user = 0;
  std::uint64_t sample_regs_intr = 0;
  std::uint32_t sample_stack_user = 0;
  bool inherit = false;
  bool is_frequency = false;  ///< `sample_period` is samples per second.
  bool exclude_user = false;
  bool exclude_kernel = false;
  bool exclude_hv = false;
  bool exclude_host = false;
  bool exclude_guest = false;
  unsigned precise_ip = 0;
  bool sample_id_all = false;
  bool has_switch_records = false;
  std::optional<std::int32_t> clock;  ///< A CLOCK_*, if it does not use perf's own.

  bool samples(std::uint64_t field) const { return (sample_type & field) != 0; }
};

/// Of any size: fields that it lacks are zero, and those that we do not know are ignored.
Attr parse_attr(Cursor bytes);

/// The name that perf makes up for an event that was recorded with none, such as `cpu-clock:uh`.
std::string default_event_name(const Attr& attr);

/// Whether it is the event of `perf record --off-cpu`, whose periods are the time spent waiting.
bool is_off_cpu(const Attr& attr, std::string_view name);

/// The unit of the event's period.
const char* event_unit(const Attr& attr, std::string_view name);

}  // namespace PERFHIST_NAMESPACE::read::perf
