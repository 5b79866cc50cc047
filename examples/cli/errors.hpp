#pragma once
#include <stdexcept>

namespace cli {

enum ExitCode { kDone = 0, kFailed = 1, kWrongUsage = 2, kRegression = 3, kTooLittleEvidence = 4 };

/// The command line makes no sense, whatever the input holds. Any other exception is a failure.
struct UsageError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Whoever read the output has gone, as `head` does. That ends the printing and is no failure.
struct OutputClosed : std::exception {};

}  // namespace cli
