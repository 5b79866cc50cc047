// What a command tells the user around its output: progress, warnings and truncation.
#pragma once
#include <functional>
#include <span>

#include "base/console.hpp"
#include "model/settings.hpp"

namespace cli {

/// Starts a progress bar on standard error, for reading one file.
Progress start_progress_bar();

/// Reads a file, with a progress bar, into `files_kept_until_exit`.
ProfileFile& read_file(const InputSettings& input, const ReportPlan& plan, const std::string& path);

/// Reads the input for a report of one event: the one that `one_event_flag` names, or else wall time if that
/// was recorded.
ProfileFile& read_one_event(Settings& settings);

/// Runs `print`, then prints the warnings, so that a long output does not bury them. Returns the exit code.
int show(std::span<const ProfileFile> profiles, const std::function<void()>& print);

}  // namespace cli
