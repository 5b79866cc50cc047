#include "live/proc.hpp"

#include <fstream>
#include <perfhist/proc.hpp>

namespace cli::live {

namespace proc = perfhist::proc;

std::string kernel_setting(const std::string& name) {
  std::string value;
  std::getline(std::ifstream("/proc/sys/kernel/" + name), value);
  return value;
}

void synthesize_kernel(RecordStream& stream) {
  proc::for_each_kernel_mapping([&](perfhist::Mapping mapping) {
    mapping.pid = -1;
    // As in perf, the kernel starts at `_text`, which is 0 if hidden.
    if (mapping.path.starts_with("[kernel.")) mapping.start = mapping.file_offset;
    stream.add_mapping(mapping);
  });
}

void synthesize_process(RecordStream& stream, int pid) {
  for (const int tid : proc::threads_of(pid)) {
    if (const std::string comm = proc::comm_of(pid, tid); !comm.empty()) stream.add_comm(pid, tid, comm);
  }
  // A process that has ended, or that is hidden, has no records.
  static_cast<void>(
      proc::for_each_mapping(pid, [&](const perfhist::Mapping& mapping) { stream.add_mapping(mapping); }));
}

}  // namespace cli::live
