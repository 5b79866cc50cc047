#include "base/console.hpp"

#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <system_error>

#include "base/errors.hpp"
#include "report/base/printable.hpp"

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
  std::string line = "perfhist: ";
  append_printable(line, message);
  line += '\n';
  std::fputs(line.c_str(), stderr);
}

}  // namespace cli
