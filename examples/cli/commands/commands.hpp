// The commands. Each is a file of this folder, and main.cpp lists them.
#pragma once
#include "flags/command.hpp"

namespace cli {

Command run_command();
Command summary_command();
Command report_command();
Command streams_command();
Command annotate_command();
Command timeline_command();
Command requests_command();
Command top_command();
Command diff_command();
Command compare_command();
Command export_command();

}  // namespace cli
