#include "base/output.hpp"

#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <system_error>

#include "base/errors.hpp"
#include "base/printable.hpp"

namespace cli {

void Output::flush() {
  if (sink_) {
    sink_(text_);
    return text_.clear();
  }
  for (std::string_view rest = text_; !rest.empty();) {
    const ssize_t written = write(STDOUT_FILENO, rest.data(), rest.size());
    if (written >= 0) {
      rest.remove_prefix(static_cast<std::size_t>(written));
    } else if (const int cause = errno; cause != EINTR) {
      text_.clear();
      if (cause == EPIPE) throw OutputClosed();
      throw std::system_error(cause, std::generic_category(), "cannot write the output");
    }
  }
  text_.clear();
}

void tell_user(std::string_view message) {
  std::string line = "perfhist: ";
  append_printable(line, message);
  line += '\n';
  std::fputs(line.c_str(), stderr);
}

}  // namespace cli
