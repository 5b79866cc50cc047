// What sampling takes from /proc. A task may exit at any moment, and then gives no records.
#pragma once
#include <string>

#include "live/record_stream.hpp"

namespace cli::live {

/// The value of /proc/sys/kernel/`name`.
std::string kernel_setting(const std::string& name);

/// Add the records that the kernel would have written, had sampling always been on.
void synthesize_kernel(RecordStream& stream);
void synthesize_process(RecordStream& stream, int pid);

}  // namespace cli::live
