#include "read/perf/features.hpp"

#include <algorithm>
#include <array>

#include "read/base/core.hpp"
#include "read/perf/simpleperf.hpp"

namespace PERFHIST_NAMESPACE::read::perf {
namespace {

void read_build_ids(Cursor bytes, Environment& environment, Events& /*events*/) {
  while (bytes.size() >= kRecordHeaderSize) {
    Cursor header = bytes;
    Record record{header.u32(), header.u16(), bytes.swapped()};
    const std::size_t size = header.u16();
    if (record.type == 0 && size == 0) {  // perf 6.12 pads an entry with zeros that its size does not count.
      bytes.take(4);
      continue;
    }
    record.payload = header.take(size - kRecordHeaderSize);
    bytes = header;
    apply_build_id(record, environment);
  }
}

void read_event_names(Cursor bytes, Environment& /*environment*/, Events& events) {
  const std::uint32_t count = bytes.u32();
  const std::uint32_t attr_size = bytes.u32();
  for (std::uint32_t index = 0; index < count; ++index) {
    bytes.take(attr_size);
    const std::uint32_t nr_ids = bytes.u32();
    const std::string_view name = bytes.counted_text();
    Cursor ids = bytes.part(nr_ids, 8);
    Event* event = nr_ids > 0 ? events.find(ids.u64()) : nullptr;
    if (event == nullptr && index < events.all().size()) event = &events.all()[index];
    if (event != nullptr) event->name = name;
  }
}

void read_groups(Cursor bytes, Environment& /*environment*/, Events& events) {
  for (std::uint32_t count = bytes.u32(); count > 0; --count) {
    const std::string_view name = bytes.counted_text();
    const std::size_t leader = bytes.u32(), size = bytes.u32();
    if (leader + size > events.all().size())
      fail(ErrorCode::format, "damaged: a group has members that are no events");
    for (std::size_t index = leader; index < leader + size && events.all()[index].leader == SIZE_MAX;
         ++index) {
      events.all()[index].leader = leader;
      // The kernel puts the counters of any member into the leader's branch stacks.
      events.all()[leader].attr.branch_sample_type |=
          events.all()[index].attr.branch_sample_type & kBranchCounters;
      if (index == leader && name != "{anon_group}") events.all()[index].group_name = name;
    }
  }
}

// Two lists of texts, and then the core and the socket of each CPU.
void read_topology(Cursor bytes, Environment& environment, Events& /*events*/) {
  for (int list = 0; list < 2; ++list) {
    for (std::uint32_t count = bytes.u32(); count > 0; --count) bytes.counted_text();
  }
  environment.sockets.clear();
  while (environment.sockets.size() < environment.nr_cpus && bytes.size() >= 8) {
    bytes.take(4);
    environment.sockets.push_back(bytes.i32());
  }
}

void read_command_line(Cursor bytes, Environment& environment, Events& /*events*/) {
  environment.command_line.clear();
  for (std::uint32_t count = bytes.u32(); count > 0; --count)
    environment.command_line.emplace_back(bytes.counted_text());
}

template <std::string Environment::* field>
void read_text(Cursor bytes, Environment& environment, Events& /*events*/) {
  environment.*field = bytes.counted_text();
}

struct Feature {
  std::uint64_t number;
  void (*read)(Cursor, Environment&, Events&);
};

constexpr std::array kFeatures = {
    Feature{2, read_build_ids},
    Feature{3, read_text<&Environment::hostname>},
    Feature{4, read_text<&Environment::kernel_release>},
    Feature{6, read_text<&Environment::architecture>},
    Feature{7,
            [](Cursor cpus, Environment& environment, Events&) {
              environment.nr_cpus = cpus.u32();
              if (cpus.size() >= 4) environment.nr_online_cpus = cpus.u32();
            }},
    Feature{11, read_command_line},
    Feature{12, read_event_names},
    Feature{13, read_topology},
    Feature{17, read_groups},
    Feature{21,
            [](Cursor times, Environment& environment, Events&) {
              environment.note_time(times.u64());
              environment.note_time(times.u64());
            }},
    // With `--kcore` alone the version is 0, and all records are in one file.
    Feature{24,
            [](Cursor version, Environment& environment, Events&) {
              environment.is_in_folder = true;
              environment.is_directory = version.u64() != 0;
            }},
    Feature{29,
            [](Cursor fields, Environment& environment, Events&) {
              fields.take(8);  // The version, and the clock.
              environment.clock_reference = {fields.u64(), fields.u64()};
            }},
    Feature{128, read_simpleperf_files},
    Feature{129, read_simpleperf_info},
    Feature{132, read_simpleperf_messages},
};

const Feature* find_feature(std::uint64_t number) {
  return std::find_if(kFeatures.begin(), kFeatures.end(),
                      [&](const Feature& f) { return f.number == number; });
}

bool is_module_path(std::string_view path) {
  if (path.starts_with('[')) return !path.starts_with(kKernelName);
  return base_name(path).find(".ko") != std::string_view::npos;
}

}  // namespace

bool is_wanted_feature(std::uint64_t feature) { return find_feature(feature) != kFeatures.end(); }

void apply_feature(std::uint64_t feature, Cursor bytes, Environment& environment, Events& events) {
  if (is_wanted_feature(feature)) find_feature(feature)->read(bytes, environment, events);
}

void apply_build_id(const Record& record, Environment& environment) {
  constexpr std::size_t kLongestId = 20;
  constexpr std::uint16_t kHasSize = 1U << 15;
  Cursor fields = record.fields();
  fields.take(4);  // pid
  const std::string_view slot = fields.take(24);
  const std::size_t size =
      (record.misc & kHasSize) != 0 ? static_cast<unsigned char>(slot[kLongestId]) : kLongestId;
  const std::string id = to_hex(slot.substr(0, std::min(size, kLongestId)));
  const std::string_view path = fields.last_text();
  if (record.mode() == Mode::kernel && !is_module_path(path)) {
    environment.kernel_path = path;
    environment.kernel_build_id = id;
  } else {
    environment.build_ids.emplace(path, id);
  }
}

}  // namespace PERFHIST_NAMESPACE::read::perf
