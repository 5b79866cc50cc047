#include "names.hpp"

#include <algorithm>

#include "numbers.hpp"
#include "printable.hpp"

namespace cli {
namespace {

constexpr std::string_view kInlined = " (inlined)";

std::string_view mode_mark(std::uint32_t mode) {
  switch (mode) {
    case PH_MODE_USER: return "[.] ";
    case PH_MODE_KERNEL: return "[k] ";
    case PH_MODE_GUEST_KERNEL: return "[g] ";
    case PH_MODE_GUEST_USER: return "[u] ";
    default: return "[H] ";
  }
}

/// Seconds with six decimals, or nine where six would make two buckets look the same.
void append_time(std::string& out, std::uint64_t nanoseconds) {
  append_unsigned(out, nanoseconds / 1'000'000'000);
  out += '.';
  append_unsigned(out, nanoseconds % 1'000'000'000, 9);
  if (nanoseconds % 1000 == 0) out.resize(out.size() - 3);
}

}  // namespace

std::size_t append_key(std::string& out, std::uint32_t type, const ph_hist_key& key) {
  const std::size_t start = out.size();
  std::string_view name;
  switch (type) {
    case PH_KEY_NUMBER: append_integer(out, key.number, 3); break;
    case PH_KEY_TIME: append_time(out, static_cast<std::uint64_t>(key.number)); break;
    case PH_KEY_THREAD:
      append_integer(out, key.number);
      out.insert(start, kThreadIdWidth - std::min(kThreadIdWidth, out.size() - start), ' ');
      out += ':';
      name = key.text;
      break;
    case PH_KEY_SYMBOL:
      out += mode_mark(key.mode);
      if ((key.flags & PH_KEY_UNKNOWN) != 0) {
        append_address(out, static_cast<std::uint64_t>(key.number), 16);
      } else {
        name = key.text;
      }
      break;
    default: name = key.text;
  }
  std::size_t width = out.size() - start;
  width += append_printable(out, name);
  if ((key.flags & PH_KEY_INLINED) != 0) width += append_printable(out, kInlined);
  return width;
}

void append_frame(std::string& out, const ph_frame& frame, std::uint32_t frame_key) {
  if (*frame.function == '\0') {
    append_address(out, frame.address);
    return;
  }
  append_printable(out, frame.function);
  if (frame_key != PH_BY_FUNCTION && *frame.file != '\0') {
    out += ' ';
    append_printable(out, frame.file);
    out += ':';
    append_unsigned(out, frame.line);
  } else if (frame_key != PH_BY_FUNCTION) {
    out += '+';
    append_address(out, frame.symbol_offset);
  }
  if ((frame.flags & PH_FRAME_INLINED) != 0) out += kInlined;
}

void append_event_header(std::string& out, const char* name, std::int64_t count, std::int64_t period) {
  std::string_view units = " KMG";
  for (; magnitude(count) > 1000 && units.size() > 1; count /= 1000) units.remove_prefix(1);
  out += "# Samples: ";
  append_integer(out, count);
  out += units.front();
  out += " of event '";
  append_printable(out, name);
  out += "'\n# Event count (approx.): ";
  append_integer(out, period);
  out += '\n';
}

}  // namespace cli
