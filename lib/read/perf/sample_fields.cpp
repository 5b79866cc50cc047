#include "read/perf/sample_fields.hpp"

#include <bit>

namespace perfhist::read::perf {
namespace {

void skip_counts(const Attr& attr, Cursor& fields) {
  constexpr std::uint64_t kFormatLost = 1U << 4;  // Newer than the oldest kernel headers that we build with.
  const auto words = [&](std::uint64_t parts) {
    return static_cast<unsigned>(std::popcount(attr.read_format & parts));
  };
  const std::uint64_t nr_counters = (attr.read_format & PERF_FORMAT_GROUP) != 0 ? fields.u64() : 1;
  fields.take(words(PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING), 8);
  fields.take(nr_counters, std::size_t{8} * (1 + words(PERF_FORMAT_ID | kFormatLost)));
}

std::string_view take_branches(const Attr& attr, Cursor& fields) {
  constexpr std::uint64_t kHasCounters = 1U << 19;
  const std::uint64_t count = fields.u64();
  if ((attr.branch_sample_type & PERF_SAMPLE_BRANCH_HW_INDEX) != 0) fields.take(8);
  const std::string_view branches = fields.take(count, sizeof(perf_branch_entry));
  if ((attr.branch_sample_type & kHasCounters) != 0) fields.take(count, 8);
  return branches;
}

}  // namespace

// The fields are not in the order of their bits.
SampleFields parse_sample(const Attr& attr, const Record& record) {
  Cursor fields = record.fields();
  SampleFields sample{.period = attr.sample_period};
  if (attr.samples(PERF_SAMPLE_IDENTIFIER)) fields.take(8);
  if (attr.samples(PERF_SAMPLE_IP)) sample.ip = fields.u64();
  if (attr.samples(PERF_SAMPLE_TID)) {
    sample.pid = fields.i32();
    sample.tid = fields.i32();
  }
  if (attr.samples(PERF_SAMPLE_TIME)) sample.time = fields.u64();
  if (attr.samples(PERF_SAMPLE_ADDR)) fields.take(8);
  if (attr.samples(PERF_SAMPLE_ID)) fields.take(8);
  if (attr.samples(PERF_SAMPLE_STREAM_ID)) fields.take(8);
  if (attr.samples(PERF_SAMPLE_CPU)) sample.cpu = fields.part(8).i32();
  if (attr.samples(PERF_SAMPLE_PERIOD)) sample.period = fields.u64();
  if (attr.samples(PERF_SAMPLE_READ)) skip_counts(attr, fields);
  if (attr.samples(PERF_SAMPLE_CALLCHAIN)) sample.callchain = fields.take(fields.u64(), 8);
  if (attr.samples(PERF_SAMPLE_RAW)) fields.take(fields.u32());
  if (attr.samples(PERF_SAMPLE_BRANCH_STACK)) sample.branches = take_branches(attr, fields);
  return sample;
}

}  // namespace perfhist::read::perf
