#include "read/events/sample_fields.hpp"

#include <bit>

namespace PERFHIST_NAMESPACE::read::perf {
namespace {

std::size_t bytes_of(const Attr& attr, std::uint64_t parts) {
  return 8 * static_cast<std::size_t>(std::popcount(attr.read_format & parts));
}

constexpr std::uint64_t kTimes = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;

std::string_view take_counters(const Attr& attr, Cursor& fields) {
  if ((attr.read_format & PERF_FORMAT_GROUP) == 0) return fields.take(counter_layout(attr).size);
  const std::uint64_t nr_counters = fields.u64();
  fields.take(bytes_of(attr, kTimes));
  return fields.take(nr_counters, counter_layout(attr).size);
}

void take_user_state(const Attr& attr, Cursor& fields, SampleFields& sample) {
  if (const std::uint64_t abi = attr.samples(PERF_SAMPLE_REGS_USER) ? fields.u64() : 0) {
    sample.has_64_bit_registers = abi == PERF_SAMPLE_REGS_ABI_64;
    sample.user_registers = fields.take(static_cast<unsigned>(std::popcount(attr.sample_regs_user)), 8);
  }
  if (const std::uint64_t size = attr.samples(PERF_SAMPLE_STACK_USER) ? fields.u64() : 0) {
    sample.stack_room = fields.take(size);
    sample.user_stack = sample.stack_room.substr(0, fields.u64());
  }
}

void take_memory_access(const Attr& attr, Cursor& fields, SampleFields& sample) {
  if (attr.samples(PERF_SAMPLE_WEIGHT | PERF_SAMPLE_WEIGHT_STRUCT)) sample.weight = fields.u64();
  if (attr.samples(PERF_SAMPLE_WEIGHT_STRUCT)) {
    sample.instruction_latency = static_cast<std::uint16_t>(sample.weight >> 32);
    sample.pipeline_cycles = static_cast<std::uint16_t>(sample.weight >> 48);
    sample.weight &= UINT32_MAX;
  }
  sample.data_source = fields.u64();
  if (attr.samples(PERF_SAMPLE_TRANSACTION)) fields.take(8);
  if (attr.samples(PERF_SAMPLE_REGS_INTR) && fields.u64() != 0)
    fields.take(static_cast<unsigned>(std::popcount(attr.sample_regs_intr)), 8);
  if (attr.samples(PERF_SAMPLE_PHYS_ADDR)) sample.physical_address = fields.u64();
  if (attr.samples(PERF_SAMPLE_CGROUP)) fields.take(8);
  if (attr.samples(PERF_SAMPLE_DATA_PAGE_SIZE)) sample.data_page_size = fields.u64();
}

std::string_view take_branches(const Attr& attr, Cursor& fields) {
  const std::uint64_t count = fields.u64();
  if ((attr.branch_sample_type & PERF_SAMPLE_BRANCH_HW_INDEX) != 0) fields.take(8);
  const std::string_view branches = fields.take(count, sizeof(perf_branch_entry));
  if ((attr.branch_sample_type & kBranchCounters) != 0) fields.take(count, 8);
  return branches;
}

}  // namespace

CounterLayout counter_layout(const Attr& attr) {
  constexpr std::uint64_t kFormatLost = 1U << 4;  // Newer than the oldest kernel headers that we build with.
  // A lone counter has the times after its value; a group has them once, before all.
  const std::size_t id_offset =
      8 + ((attr.read_format & PERF_FORMAT_GROUP) != 0 ? 0 : bytes_of(attr, kTimes));
  return {id_offset + bytes_of(attr, PERF_FORMAT_ID | kFormatLost), id_offset};
}

// The fields are not in the order of their bits.
[[gnu::flatten]] SampleFields parse_sample(const Attr& attr, const Record& record) {
  Cursor fields = record.fields();
  SampleFields sample{.period = attr.sample_period};
  if (attr.samples(PERF_SAMPLE_IDENTIFIER)) fields.take(8);
  if (attr.samples(PERF_SAMPLE_IP)) sample.ip = fields.u64();
  if (attr.samples(PERF_SAMPLE_TID)) {
    sample.pid = fields.i32();
    sample.tid = fields.i32();
  }
  if (attr.samples(PERF_SAMPLE_TIME)) sample.time = fields.u64();
  if (attr.samples(PERF_SAMPLE_ADDR)) sample.data_address = fields.u64();
  if (attr.samples(PERF_SAMPLE_ID)) fields.take(8);
  if (attr.samples(PERF_SAMPLE_STREAM_ID)) fields.take(8);
  if (attr.samples(PERF_SAMPLE_CPU)) sample.cpu = fields.part(8).i32();
  if (attr.samples(PERF_SAMPLE_PERIOD)) sample.period = fields.u64();
  if (attr.samples(PERF_SAMPLE_READ)) sample.counters = take_counters(attr, fields);
  if (attr.samples(PERF_SAMPLE_CALLCHAIN)) sample.callchain = fields.take(fields.u64(), 8);
  if (attr.samples(PERF_SAMPLE_RAW)) sample.raw = fields.take(fields.u32());
  if (attr.samples(PERF_SAMPLE_BRANCH_STACK)) sample.branches = take_branches(attr, fields);
  take_user_state(attr, fields, sample);
  if (attr.samples(PERF_SAMPLE_DATA_SRC)) take_memory_access(attr, fields, sample);
  return sample;
}

SampleFields parse_sample(const Attr& attr, const Record& record, Hole& hole) {
  try {
    SampleFields sample = parse_sample(attr, record);
    const std::string_view room = sample.stack_room;
    sample.hole = &hole;
    if (!room.empty() && room.data() <= hole.first && hole.last <= room.data() + room.size()) return sample;
  } catch (const ReadError&) {  // NOLINT(bugprone-empty-catch): the fault may be in the junk.
  }
  hole.fill_until(hole.last);
  return parse_sample(attr, record);
}

void take_off_cpu_fields(SampleFields& sample, bool swapped) {
  Cursor fields(sample.raw, swapped);
  sample.pid = fields.i32();
  sample.tid = fields.i32();
  sample.period = fields.u64();
  sample.callchain = fields.take(fields.u64(), 8);
  sample.ip = 0;
  for (Cursor chain(sample.callchain, swapped);
       chain.size() > 0 && (sample.ip == 0 || sample.ip == PERF_CONTEXT_USER);)
    sample.ip = chain.u64();
  if (sample.ip == PERF_CONTEXT_USER) sample.ip = 0;
}

}  // namespace PERFHIST_NAMESPACE::read::perf
