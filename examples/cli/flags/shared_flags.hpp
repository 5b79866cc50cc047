// The flags that several commands take. Each flag writes to the argument it was made with, which must outlive
// the flag.
#pragma once
#include <string>

#include "flags/event_flags.hpp"
#include "flags/flag.hpp"
#include "model/diff_settings.hpp"
#include "report/model/hists_view.hpp"
#include "report/model/stream_settings.hpp"

namespace cli {

Flags input_flags(InputSettings& settings);
/// Includes the filter flags.
Flags view_flags(ViewSettings& settings);
/// Includes the flags for columns, callchains and the view.
Flags hists_flags(HistsSettings& settings);
Flags stream_flags(StreamSettings& settings);
Flags pairing_flags(DiffSettings& settings);

Flag separator_flag(std::string& separator);
Flag tui_flag(bool& tui);

}  // namespace cli
