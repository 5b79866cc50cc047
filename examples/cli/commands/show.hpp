// What a command tells the user around its output: progress, warnings and truncation.
#pragma once
#include <functional>
#include <span>

#include "base/console.hpp"
#include "model/profile_file.hpp"

namespace cli {

/// Starts a progress bar on standard error, for reading one file.
Progress start_progress_bar();

/// Runs `print`, then prints the warnings, so that a long output does not bury them. Returns the exit code.
/// It is a command's last step, so the profiles are never freed.
int show(std::span<ProfileFile> profiles, Output& out, const std::function<void()>& print);

}  // namespace cli
