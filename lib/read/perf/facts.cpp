#include "read/perf/facts.hpp"

#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include <array>

#include "read/base/core.hpp"

namespace PERFHIST_NAMESPACE::read::perf {
namespace {

constexpr std::array kKernelRecords = {"",
                                       "MMAP",
                                       "LOST",
                                       "COMM",
                                       "EXIT",
                                       "THROTTLE",
                                       "UNTHROTTLE",
                                       "FORK",
                                       "READ",
                                       "SAMPLE",
                                       "MMAP2",
                                       "AUX",
                                       "ITRACE_START",
                                       "LOST_SAMPLES",
                                       "SWITCH",
                                       "SWITCH_CPU_WIDE",
                                       "NAMESPACES",
                                       "KSYMBOL",
                                       "BPF_EVENT",
                                       "CGROUP",
                                       "TEXT_POKE",
                                       "AUX_OUTPUT_HW_ID",
                                       "CALLCHAIN_DEFERRED"};
constexpr std::array kPerfRecords = {"ATTR",           "EVENT_TYPE", "TRACING_DATA",  "BUILD_ID",
                                     "FINISHED_ROUND", "ID_INDEX",   "AUXTRACE_INFO", "AUXTRACE",
                                     "AUXTRACE_ERROR", "THREAD_MAP", "CPU_MAP",       "STAT_CONFIG",
                                     "STAT",           "STAT_ROUND", "EVENT_UPDATE",  "TIME_CONV",
                                     "FEATURE",        "COMPRESSED", "FINISHED_INIT", "COMPRESSED2"};
constexpr std::array kSampleFields = {"IP",
                                      "TID",
                                      "TIME",
                                      "ADDR",
                                      "READ",
                                      "CALLCHAIN",
                                      "ID",
                                      "CPU",
                                      "PERIOD",
                                      "STREAM_ID",
                                      "RAW",
                                      "BRANCH_STACK",
                                      "REGS_USER",
                                      "STACK_USER",
                                      "WEIGHT",
                                      "DATA_SRC",
                                      "IDENTIFIER",
                                      "TRANSACTION",
                                      "REGS_INTR",
                                      "PHYS_ADDR",
                                      "AUX",
                                      "CGROUP",
                                      "DATA_PAGE_SIZE",
                                      "CODE_PAGE_SIZE",
                                      "WEIGHT_STRUCT"};

std::string record_name(std::uint32_t type) {
  if (type > 0 && type < kKernelRecords.size()) return kKernelRecords[type];
  return type - kRecordAttr < kPerfRecords.size() ? kPerfRecords[type - kRecordAttr]
                                                  : "type " + std::to_string(type);
}

std::string in_seconds(std::uint64_t nanoseconds) {
  return absl::StrCat(nanoseconds / 1'000'000'000, ".",
                      absl::Dec(nanoseconds / 1000 % 1'000'000, absl::kZeroPad6));
}

}  // namespace

void describe_feature(std::uint64_t feature, Cursor bytes, const Destination& destination) {
  const auto text = [&](const char* name) { destination.describe(name, std::string(bytes.counted_text())); };
  if (bytes.size() == 0) return;
  switch (feature) {
    case 3: return text("hostname");
    case 4: return text("os release");
    case 5: return text("perf version");
    case 6: return text("arch");
    case 7: {
      const std::uint32_t available = bytes.u32();
      destination.describe("nrcpus online", std::to_string(bytes.u32()));
      return destination.describe("nrcpus avail", std::to_string(available));
    }
    case 8: return text("cpudesc");
    case 9: return text("cpuid");
    case 10: return destination.describe("total memory", std::to_string(bytes.u64()) + " kB");
    case 11: {
      std::string line;
      for (std::uint32_t count = bytes.u32(); count > 0; --count)
        line.append(line.empty() ? "" : " ").append(bytes.counted_text());
      return destination.describe("cmdline", line);
    }
    case 21: {
      const std::uint64_t first = bytes.u64(), last = bytes.u64();
      destination.describe("time of first sample", in_seconds(first));
      destination.describe("time of last sample", in_seconds(last));
      return destination.describe("sample duration", in_seconds(last - first) + " s");
    }
    case 27: return destination.describe("compressed", "Zstd");
    default: return;
  }
}

void describe_events(Events& events, const Destination& destination) {
  std::map<std::size_t, std::vector<const Event*>> groups;
  for (const Event& event : events.all()) {
    const Attr& attr = event.attr;
    std::vector<const char*> fields;
    for (std::size_t bit = 0; bit < kSampleFields.size(); ++bit) {
      if (attr.samples(std::uint64_t{1} << bit)) fields.push_back(kSampleFields[bit]);
    }
    destination.describe(
        "event",
        absl::StrCat("name = ", event.shown_name(), ", type = ", attr.type, ", config = 0x",
                     absl::Hex(attr.config), attr.is_frequency ? ", sample_freq = " : ", sample_period = ",
                     attr.sample_period, ", sample_type = ", absl::StrJoin(fields, "|")));
    if (event.leader != SIZE_MAX) groups[event.leader].push_back(&event);
  }
  const auto add_name = [](std::string* out, const Event* event) { out->append(event->shown_name()); };
  for (const auto& [leader, members] : groups)
    destination.describe(
        "group", absl::StrCat(members[0]->group_name, "{", absl::StrJoin(members, ",", add_name), "}"));
}

void describe_records(const std::map<std::uint32_t, std::uint64_t>& counts, Events& events,
                      const Destination& destination) {
  for (const auto& [type, count] : counts)
    destination.describe({Fact::Kind::records, record_name(type), "", count});
  for (const Event& event : events.all()) {
    if (event.nr_samples != 0)
      destination.describe({Fact::Kind::records, "SAMPLE", event.shown_name(), event.nr_samples});
  }
}

}  // namespace PERFHIST_NAMESPACE::read::perf
