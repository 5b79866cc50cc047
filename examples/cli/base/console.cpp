#include "base/console.hpp"

#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <perfhist/text.hpp>
#include <system_error>

#include "base/errors.hpp"

namespace cli {

void write_to_stdout(std::string_view bytes) {
  for (std::string_view rest = bytes; !rest.empty();) {
    const ssize_t written = write(STDOUT_FILENO, rest.data(), rest.size());
    if (written >= 0) {
      rest.remove_prefix(static_cast<std::size_t>(written));
    } else if (const int cause = errno; cause != EINTR) {
      if (cause == EPIPE) throw OutputClosed();
      throw std::system_error(cause, std::generic_category(), "cannot write the output");
    }
  }
}

void tell_user(std::string_view message) {
  std::fputs(("perfhist: " + perfhist::printable(message) + "\n").c_str(), stderr);
}

void warn_user(std::string_view warning) { tell_user("warning: " + std::string(warning)); }

}  // namespace cli
