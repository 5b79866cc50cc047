#include "read/events/attr.hpp"

#include <absl/strings/str_cat.h>

#include <linux/perf_event.h>

#include <array>
#include <span>

#include "read/base/core.hpp"

namespace PERFHIST_NAMESPACE::read::perf {
namespace {

constexpr std::array kHardwareEvents = {
    "cycles",        "instructions", "cache-references",        "cache-misses",           "branches",
    "branch-misses", "bus-cycles",   "stalled-cycles-frontend", "stalled-cycles-backend", "ref-cycles"};
constexpr std::array kSoftwareEvents = {
    "cpu-clock",    "task-clock",   "page-faults",      "context-switches", "cpu-migrations",
    "minor-faults", "major-faults", "alignment-faults", "emulation-faults", "dummy"};
constexpr std::array kCaches = {"L1-dcache", "L1-icache", "LLC", "dTLB", "iTLB", "branch", "node"};
constexpr std::array kCacheAccesses = {"loads", "stores", "prefetches"};
constexpr std::array kCacheMisses = {"load-misses", "store-misses", "prefetch-misses"};

std::string name_in(std::span<const char* const> names, std::uint64_t index, const char* otherwise) {
  return index < names.size() ? names[index] : otherwise;
}

std::string bare_event_name(const Attr& attr) {
  switch (attr.type) {
    case PERF_TYPE_HARDWARE: return name_in(kHardwareEvents, attr.config & UINT32_MAX, "unknown-hardware");
    case PERF_TYPE_SOFTWARE: return name_in(kSoftwareEvents, attr.config, "unknown-software");
    case PERF_TYPE_HW_CACHE: {
      const bool misses = (attr.config >> 16 & 0xff) == PERF_COUNT_HW_CACHE_RESULT_MISS;
      return name_in(kCaches, attr.config & 0xff, "unknown-cache") + "-" +
             name_in(misses ? kCacheMisses : kCacheAccesses, attr.config >> 8 & 0xff, "unknown");
    }
    case PERF_TYPE_RAW: return "raw 0x" + hex_digits(attr.config);
    case PERF_TYPE_TRACEPOINT: return "tracepoint " + std::to_string(attr.config);
    default: return absl::StrCat("type ", attr.type, " config 0x", absl::Hex(attr.config));
  }
}

std::string modifiers(const Attr& attr) {
  std::string letters;
  if (attr.exclude_kernel || attr.exclude_user || attr.exclude_hv) {
    if (!attr.exclude_kernel) letters += 'k';
    if (!attr.exclude_user) letters += 'u';
    if (!attr.exclude_hv) letters += 'h';
  }
  letters.append(attr.precise_ip, 'p');
  // Each of the letters above implies host only, so `H` is then left out.
  if (attr.exclude_host || attr.exclude_guest == letters.empty()) {
    if (!attr.exclude_host) letters += 'H';
    if (!attr.exclude_guest) letters += 'G';
  }
  return letters;
}

}  // namespace

Attr parse_attr(Cursor bytes) {
  std::string padded(bytes.take(bytes.size()));
  padded.resize(PERF_ATTR_SIZE_VER4);
  Cursor fields(padded, bytes.swapped());
  Attr attr;
  attr.type = fields.u32();
  fields.take(4);  // size
  attr.config = fields.u64();
  attr.sample_period = fields.u64();
  attr.sample_type = fields.u64();
  attr.read_format = fields.u64();
  const BitFields flags(fields);
  attr.inherit = flags.field(1) != 0;
  attr.is_frequency = flags.field(10) != 0;
  attr.exclude_user = flags.field(4) != 0;
  attr.exclude_kernel = flags.field(5) != 0;
  attr.exclude_hv = flags.field(6) != 0;
  attr.precise_ip = static_cast<unsigned>(flags.field(15, 2));
  attr.sample_id_all = flags.field(18) != 0;
  attr.exclude_host = flags.field(19) != 0;
  attr.exclude_guest = flags.field(20) != 0;
  attr.has_switch_records = flags.field(26) != 0;
  fields.take(24);  // wakeup, breakpoint
  attr.branch_sample_type = fields.u64();
  attr.sample_regs_user = fields.u64();
  attr.sample_stack_user = fields.u32();
  if (const std::int32_t clock = fields.i32(); flags.field(25) != 0) attr.clock = clock;
  attr.sample_regs_intr = fields.u64();
  return attr;
}

std::string default_event_name(const Attr& attr) {
  const std::string letters = modifiers(attr);
  return bare_event_name(attr) + (letters.empty() ? "" : ":" + letters);
}

bool is_off_cpu(const Attr& attr, std::string_view name) {
  return attr.type == PERF_TYPE_SOFTWARE && attr.config == PERF_COUNT_SW_BPF_OUTPUT &&
         name.starts_with("offcpu-time");
}

const char* event_unit(const Attr& attr, std::string_view name) {
  if (is_off_cpu(attr, name)) return "nanoseconds";
  const bool is_clock = attr.config == PERF_COUNT_SW_CPU_CLOCK || attr.config == PERF_COUNT_SW_TASK_CLOCK;
  return attr.type == PERF_TYPE_SOFTWARE && is_clock ? "nanoseconds" : "count";
}

}  // namespace PERFHIST_NAMESPACE::read::perf
