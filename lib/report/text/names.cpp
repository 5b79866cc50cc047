#include "report/text/names.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "report/base/numbers.hpp"
#include "report/base/printable.hpp"

namespace PERFHIST_NAMESPACE::report {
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
    case PH_KEY_PER_SAMPLE: append_integer(out, key.number); break;
    case PH_KEY_SIZE:
      (key.flags & PH_HIST_KEY_UNKNOWN) != 0 ? void(name = "unknown") : append_integer(out, key.number);
      break;
    case PH_KEY_TIME: append_time(out, static_cast<std::uint64_t>(key.number)); break;
    case PH_KEY_THREAD:
      append_integer(out, key.number);
      out.insert(start, kThreadIdWidth - std::min(kThreadIdWidth, out.size() - start), ' ');
      out += ':';
      name = key.text;
      break;
    case PH_KEY_SYMBOL:
    case PH_KEY_OFFSET:
      out += mode_mark(key.mode);
      if ((key.flags & PH_HIST_KEY_UNKNOWN) != 0) {
        append_address(out, static_cast<std::uint64_t>(key.number), 16);
      } else {
        name = key.text;
      }
      break;
    default: name = key.text;
  }
  std::size_t width = out.size() - start;
  width += append_printable(out, name);
  if (type == PH_KEY_OFFSET && !name.empty() && key.number != 0) {
    const std::size_t before = out.size();
    append_address(out += '+', static_cast<std::uint64_t>(key.number));
    width += out.size() - before;
  }
  if ((key.flags & PH_HIST_KEY_INLINED) != 0) width += append_printable(out, kInlined);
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

void append_stream_frame(std::string& out, const ph_frame& frame, std::uint32_t frame_key) {
  append_frame(out, frame, frame_key);
  if (frame_key == PH_BY_ADDRESS && *frame.file != '\0') append_address(out += " +", frame.symbol_offset);
}

void append_branch_stats(std::string& out, const ph_branch_stats& stats) {
  static constexpr std::array kTypes = {"",    "COND",    "UNCOND", "IND",       "CALL",     "IND_CALL",
                                        "RET", "SYSCALL", "SYSRET", "COND_CALL", "COND_RET", "ERET",
                                        "IRQ", "SERROR",  "NO_TX",  "OTHER"};
  static constexpr std::pair<std::uint32_t, const char*> kTraits[] = {{PH_STATS_FORWARD, "COND_FWD"},
                                                                      {PH_STATS_BACKWARD, "COND_BWD"},
                                                                      {PH_STATS_CROSS_4K, "CROSS_4K"},
                                                                      {PH_STATS_CROSS_2M, "CROSS_2M"}};
  std::string words;
  for (std::size_t type = 2; type < kTypes.size(); ++type) {  // COND is named by its direction, below.
    if ((stats.types >> type & 1) != 0) words.append(" ").append(kTypes[type]);
  }
  for (const auto& [flag, name] : kTraits) {
    if ((stats.flags & flag) != 0) words.append(" ").append(name);
  }
  if ((stats.flags & PH_STATS_TARGET) != 0 && stats.predicted < 1)
    words += fmt::format(" predicted:{:.1f}%", 100 * stats.predicted);
  if (stats.aborted >= 0.001) words += fmt::format(" abort:{:.1f}%", 100 * stats.aborted);
  if (stats.cycles >= 1) words += fmt::format(" cycles:{:.0f}", std::floor(stats.cycles));
  if (stats.iterations >= 2) {
    words += fmt::format(" iter:{:.0f} avg_cycles:{:.0f}", std::floor(stats.iterations),
                         std::floor(stats.iteration_cycles));
  }
  if (stats.flags == 0) words = " calltrace";
  if (!words.empty()) out.append(" (").append(words, 1).append(")");
}

void append_event_header(std::string& out, std::string_view name, std::int64_t count, std::int64_t period,
                         const char* noun, const char* total) {
  std::string_view units = " KMG";
  for (; magnitude(count) > 1000 && units.size() > 1; count /= 1000) units.remove_prefix(1);
  out += "# Samples: ";
  append_integer(out, count);
  out += units.front();
  out.append(" of ").append(noun).append(" '");
  append_printable(out, name);
  out.append("'\n# ").append(total).append(": ");
  append_integer(out, period);
  out += '\n';
}

}  // namespace PERFHIST_NAMESPACE::report
