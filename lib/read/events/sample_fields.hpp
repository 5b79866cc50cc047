#pragma once
#include <cstdint>
#include <string_view>

#include "read/events/attr.hpp"
#include "read/records/record.hpp"

namespace PERFHIST_NAMESPACE::read::perf {

/// The fields of a SAMPLE record. Lists are views of its bytes, in the writer's byte order.
struct SampleFields {
  std::uint64_t ip = 0;
  std::int32_t pid = -1;
  std::int32_t tid = -1;
  std::uint64_t time = 0;
  std::int32_t cpu = -1;
  std::uint64_t period = 0;
  /// For each counter: its value, and then its id and its count of losses if the attr asks for them.
  std::string_view counters;
  std::string_view callchain;
  std::string_view raw;
  std::string_view branches;
  bool has_64_bit_registers = false;
  std::string_view user_registers;  ///< A word for each bit of the attr's mask.
  std::string_view user_stack;      ///< From the stack pointer up.
  std::string_view stack_room;      ///< What the record has for `user_stack`, which may be shorter.
  Hole* hole = nullptr;             ///< It lies in `stack_room`.

  std::uint64_t data_address = 0;
  std::uint64_t weight = 0;
  std::uint16_t instruction_latency = 0;
  std::uint16_t pipeline_cycles = 0;
  std::uint64_t data_source = 0;
  std::uint64_t physical_address = 0;
  std::uint64_t data_page_size = 0;
};

/// The bytes of one of `SampleFields::counters`, and where its id lies in them.
struct CounterLayout {
  std::size_t size, id_offset;
};
CounterLayout counter_layout(const Attr& attr);

SampleFields parse_sample(const Attr& attr, const Record& record);
/// The same for a record with a hole. If that covers any field but the stack, it is filled.
SampleFields parse_sample(const Attr& attr, const Record& record, Hole& hole);

/// Waits that `perf record --off-cpu` has summed have made-up times, from this one up.
inline constexpr std::uint64_t kFirstFakeTime = 0xffffffff00000000;

/// Newer perfs put an off-CPU sample's thread, period and stack inside its raw data.
void take_off_cpu_fields(SampleFields& sample, bool swapped);

}  // namespace PERFHIST_NAMESPACE::read::perf
