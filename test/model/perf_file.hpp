#pragma once
// Writes the model's profiles as perf.data.
#include <linux/perf_event.h>

#include <algorithm>

#include "profile.hpp"

namespace model {

/// The nearest profile that a recording can hold: single samples with positive periods, addresses for frames,
/// no labels, and times that ascend from 1.
inline Profile recordable(Profile profile) {
  for (Sample& sample : profile.samples) {
    Context& who = sample.context;
    who = {who.comm, who.pid, who.tid, who.cpu,
           who.mode == PH_MODE_KERNEL ? who.mode : std::uint32_t{PH_MODE_USER}};
    if (sample.addresses.empty()) {
      if (who.mode == PH_MODE_KERNEL) sample.addresses = {0xffffffff81000010, kUserMarker};
      for (const Frame& frame : sample.frames)
        sample.addresses.push_back(0x10000 + frame.address % 0x800 * 8);
      if (sample.frames.empty()) sample.addresses.push_back(0x13000);
    }
    sample = {who, {}, sample.addresses, sample.time + 1, 1, std::abs(sample.period)};
  }
  std::ranges::sort(profile.samples, {}, &Sample::time);
  return profile;
}

class PerfFile {
 public:
  /// The profile must be `recordable`.
  explicit PerfFile(const Profile& profile) {
    for (const Mapping& map : profile.mappings) {
      add_record(PERF_RECORD_MMAP, PERF_RECORD_MISC_USER,
                 pack(map.pid, map.pid, map.start, map.end - map.start, map.file_offset) + padded(map.path) +
                     identity({}));
    }
    for (const Sample& sample : profile.samples) {
      const Context& who = sample.context;
      const bool in_kernel = who.mode == PH_MODE_KERNEL;
      add_record(PERF_RECORD_COMM, 0, pack(who.pid, who.tid) + padded(who.comm) + identity(sample));
      std::string fields = pack(sample.addresses[0]) + identity(sample) +
                           pack(sample.period, std::uint64_t{sample.addresses.size() + 1},
                                in_kernel ? PERF_CONTEXT_KERNEL : PERF_CONTEXT_USER);
      for (const std::uint64_t address : sample.addresses) fields += pack(address);
      add_record(PERF_RECORD_SAMPLE, in_kernel ? PERF_RECORD_MISC_KERNEL : PERF_RECORD_MISC_USER, fields);
    }
  }

  /// The file layout, with the short header that has no features.
  std::string bytes() const {
    perf_event_attr attr{.type = PERF_TYPE_SOFTWARE, .size = sizeof attr, .config = PERF_COUNT_SW_CPU_CLOCK};
    attr.sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_CPU |
                       PERF_SAMPLE_PERIOD | PERF_SAMPLE_CALLCHAIN;
    attr.sample_id_all = 1;
    const std::uint64_t header = 72, slot = sizeof attr + 16, none = 0;
    return "PERFILE2" +
           pack(header, slot, header, slot, header + slot, std::uint64_t{records_.size()}, none, none) +
           pack(attr, none, none) + records_;
  }

 private:
  static std::string pack(const auto&... values) {
    return (std::string(reinterpret_cast<const char*>(&values), sizeof values) + ...);
  }
  static std::string padded(const std::string& text) { return text + std::string(8 - text.size() % 8, '\0'); }
  static std::string identity(const Sample& sample) {
    return pack(sample.context.pid, sample.context.tid, sample.time, sample.context.cpu, 0);
  }

  void add_record(std::uint32_t type, std::uint16_t misc, const std::string& fields) {
    records_ += pack(type, misc, static_cast<std::uint16_t>(8 + fields.size())) + fields;
  }

  std::string records_;
};

}  // namespace model
