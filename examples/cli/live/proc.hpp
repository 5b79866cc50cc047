// Reads running tasks from /proc. A task may exit at any moment, and the answer is then empty.
#pragma once
#include <string>
#include <vector>

#include "live/record_stream.hpp"

namespace cli::live {

std::vector<int> all_processes();
std::vector<int> threads_of(int pid);
std::vector<int> children_of(int pid);

/// The value of /proc/sys/kernel/`name`.
std::string kernel_setting(const std::string& name);

/// Add the records that the kernel would have written, had sampling always been on.
void synthesize_kernel(RecordStream& stream);
void synthesize_process(RecordStream& stream, int pid);

}  // namespace cli::live
