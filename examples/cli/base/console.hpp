#pragma once
#include <string_view>

namespace cli {

/// Throws OutputClosed if the reader has gone, and std::system_error on any other failure.
void write_to_stdout(std::string_view bytes);

/// Prints one line on standard error. `message` may quote untrusted names.
void tell_user(std::string_view message);
void warn_user(std::string_view warning);

}  // namespace cli
