// The flags that choose events, or make other events of a recording.
#pragma once
#include "flags/flag.hpp"
#include "model/settings.hpp"

namespace cli {

/// --wall, --state, --waits-in-callers, --field and --weight.
Flags event_flags(Settings& settings);

/// With --critical-path, --tid names the thread to follow and is no filter. Call it after either flag.
void take_thread_of_path(Settings& settings);

/// -e, for a command that shows any number of events.
Flag events_flag(InputSettings& input);

/// Has the reader make what the sort keys show. A word that is no key or figure is taken for a field of a
/// tracepoint, and is spelled so from here on.
void read_for_keys(Settings& settings);

/// --spans, and the filters of what that gives.
Flags span_flags(Settings& settings);

}  // namespace cli
