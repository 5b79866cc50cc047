// What sampling takes from /proc. A task may exit at any moment, and then gives no records.
#pragma once
#include <cstdint>
#include <perfhist/proc.hpp>
#include <string>

#include "live/record_stream.hpp"

namespace cli::live {

/// The value of /proc/sys/kernel/`name`.
std::string kernel_setting(const std::string& name);

/// Adds the records that the kernel would have written, had sampling always been on.
void synthesize_process(RecordStream& stream, int pid);

/// The same for the kernel, its modules and its BPF programs.
class KernelRecords {
 public:
  /// `is_told_of_bpf` says that the kernel writes its own records of BPF programs from now on.
  void begin(RecordStream& stream, bool is_told_of_bpf);
  /// Adds what has changed with no record. Call it between draining the buffers and finishing a round.
  void update(RecordStream& stream);

 private:
  perfhist::proc::KernelWatcher watcher_;
  perfhist::proc::KernelWatcher::Changes told_;  ///< Those of the last poll that were left to the kernel.
  std::uint64_t polled_at_ = 0, nr_lost_ = 0;
  bool is_told_of_bpf_ = false;
};

}  // namespace cli::live
