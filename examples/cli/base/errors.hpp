#pragma once
#include <exception>
#include <stdexcept>

namespace cli {

/// A UsageError gives `kWrongUsage`, and any other exception `kFailed`.
enum ExitCode { kDone = 0, kFailed = 1, kWrongUsage = 2, kRegression = 3, kTooLittleEvidence = 4 };

/// The command line is wrong, whatever the profile holds.
struct UsageError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// The reader of the output has closed the pipe, as `head` does. Printing stops, and the command still
/// succeeds.
struct OutputClosed : std::exception {};

}  // namespace cli
