#include "live/proc.hpp"

#include <chrono>
#include <fstream>
#include <utility>

namespace cli::live {

namespace proc = perfhist::proc;

namespace {

std::uint64_t monotonic_now() {
  return static_cast<std::uint64_t>(
      std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count());
}

}  // namespace

std::string kernel_setting(const std::string& name) {
  std::string value;
  std::getline(std::ifstream("/proc/sys/kernel/" + name), value);
  return value;
}

void KernelRecords::begin(RecordStream& stream, bool is_told_of_bpf) {
  perfhist::Mapping mapping = proc::kernel_mapping();
  mapping.pid = -1;
  mapping.start = mapping.file_offset;  // As in perf, the kernel starts at `_text`, which is 0 if hidden.
  stream.add_mapping(mapping);
  polled_at_ = monotonic_now();
  for (const proc::KernelCode& code : watcher_.poll().loaded) stream.add_loaded(code, 0);
  is_told_of_bpf_ = is_told_of_bpf;
}

// The change came at some time between two polls. Samples of that stretch get neither name.
void KernelRecords::update(RecordStream& stream) {
  const std::uint64_t before = std::exchange(polled_at_, monotonic_now());
  const auto [unloaded, loaded] = watcher_.poll();
  const std::uint64_t after = monotonic_now(), nr_lost = stream.losses().overrun + stream.losses().dropped;
  // The kernel reports a loss only with its next record, so the changes of the poll before are in doubt too.
  const bool has_lost = std::exchange(nr_lost_, nr_lost) != nr_lost;
  if (has_lost) {
    for (const proc::KernelCode& code : told_.unloaded) stream.add_unloaded(code, before);
    for (const proc::KernelCode& code : told_.loaded) stream.add_loaded(code, before);
  }
  told_ = {};
  const auto is_told = [&](const proc::KernelCode& code) {
    return is_told_of_bpf_ && !has_lost && !code.is_module();
  };
  for (const proc::KernelCode& code : unloaded)
    is_told(code) ? told_.unloaded.push_back(code) : stream.add_unloaded(code, before);
  for (const proc::KernelCode& code : loaded)
    is_told(code) ? told_.loaded.push_back(code) : stream.add_loaded(code, after);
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
