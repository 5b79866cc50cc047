// The flags that several commands take. Each flag writes to the argument it was made with, which must outlive
// the flag.
#pragma once
#include <string>

#include "flags/event_flags.hpp"
#include "flags/flag.hpp"
#include "model/diff_settings.hpp"

namespace cli {

Flags input_flags(Settings& settings);
/// Includes the filter flags.
Flags view_flags(Settings& settings);
/// Includes the flags for columns, callchains and the view.
Flags hists_flags(Settings& settings);
Flags stream_flags(ReportOptions& report);
Flags pairing_flags(DiffSettings& settings);

/// Applies the words of -g.
void apply_call_graph(Settings& settings, std::string_view words);

/// Throws UsageError if the flags ask for a parent, which streams do not show.
void refuse_parent_of_streams(const Settings& settings);

Flag json_flag(Settings& settings, const char* help = "Print JSON");
Flag one_event_flag(Settings& settings, const char* help);
Flag separator_flag(std::string& separator);
Flag tui_flag(bool& tui);

}  // namespace cli
