#include "write/text/names.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "write/base/number_text.hpp"
#include "write/base/printable.hpp"

namespace PERFHIST_NAMESPACE::write {
namespace {

constexpr std::string_view kInlined = " (inlined)";

std::string_view mode_mark(Mode mode) {
  switch (mode) {
    case Mode::user: return "[.] ";
    case Mode::kernel: return "[k] ";
    case Mode::guest_kernel: return "[g] ";
    case Mode::guest_user: return "[u] ";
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

std::size_t append_key(std::string& out, KeyType type, const HistKey& key) {
  const std::size_t start = out.size();
  std::string_view name;
  switch (type) {
    case KeyType::number: append_integer(out, key.number, 3); break;
    case KeyType::per_sample: append_integer(out, key.number); break;
    case KeyType::size: key.unknown ? void(name = "unknown") : append_integer(out, key.number); break;
    case KeyType::time: append_time(out, static_cast<std::uint64_t>(key.number)); break;
    case KeyType::thread:
      append_integer(out, key.number);
      out.insert(start, kThreadIdWidth - std::min(kThreadIdWidth, out.size() - start), ' ');
      out += ':';
      name = key.text;
      break;
    case KeyType::symbol:
    case KeyType::offset:
      out += mode_mark(key.mode);
      if (key.unknown) {
        append_address(out, static_cast<std::uint64_t>(key.number), 16);
      } else {
        name = key.text;
      }
      break;
    default: name = key.text;
  }
  std::size_t width = out.size() - start;
  width += append_printable(out, name);
  if (type == KeyType::offset && !name.empty() && key.number != 0) {
    const std::size_t before = out.size();
    append_address(out += '+', static_cast<std::uint64_t>(key.number));
    width += out.size() - before;
  }
  if (key.inlined) width += append_printable(out, kInlined);
  return width;
}

void append_frame(std::string& out, const Frame& frame, FrameKey frame_key, ShortNames* names) {
  if (frame.function.empty()) {
    append_address(out, frame.address);
    return;
  }
  append_printable(out, names != nullptr ? names->of(frame.function) : frame.function);
  if (frame_key != FrameKey::function && !frame.file.empty()) {
    out += ' ';
    append_printable(out, frame.file);
    out += ':';
    append_unsigned(out, frame.line);
  } else if (frame_key != FrameKey::function) {
    out += '+';
    append_address(out, frame.symbol_offset);
  }
  if (frame.inlined) out += kInlined;
}

void append_stream_frame(std::string& out, const Frame& frame, FrameKey frame_key, ShortNames* names) {
  append_frame(out, frame, frame_key, names);
  if (frame_key == FrameKey::address && !frame.file.empty()) append_address(out += " +", frame.symbol_offset);
}

void append_branch_stats(std::string& out, const BranchStats& stats) {
  static constexpr std::array kTypes = {"",    "COND",    "UNCOND", "IND",       "CALL",     "IND_CALL",
                                        "RET", "SYSCALL", "SYSRET", "COND_CALL", "COND_RET", "ERET",
                                        "IRQ", "SERROR",  "NO_TX",  "OTHER"};
  static constexpr std::pair<std::uint32_t, const char*> kTraits[] = {{BranchStats::kForward, "COND_FWD"},
                                                                      {BranchStats::kBackward, "COND_BWD"},
                                                                      {BranchStats::kCross4K, "CROSS_4K"},
                                                                      {BranchStats::kCross2M, "CROSS_2M"}};
  std::string words;
  for (std::size_t type = 2; type < kTypes.size(); ++type) {  // COND is named by its direction, below.
    if ((stats.types >> type & 1) != 0) words.append(" ").append(kTypes[type]);
  }
  for (const auto& [flag, name] : kTraits) {
    if ((stats.flags & flag) != 0) words.append(" ").append(name);
  }
  if ((stats.flags & BranchStats::kTarget) != 0 && stats.predicted < 1)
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

void append_event_header(std::string& out, std::string_view name, const Weight& total, const char* noun,
                         const char* total_name) {
  std::string_view units = " KMG";
  std::int64_t count = total.count;
  for (; magnitude(count) > 1000 && units.size() > 1; count /= 1000) units.remove_prefix(1);
  out += "# Samples: ";
  append_integer(out, count);
  out += units.front();
  out.append(" of ").append(noun).append(" '");
  append_printable(out, name);
  out.append("'\n# ").append(total_name).append(": ");
  append_integer(out, total.period);
  out += '\n';
}

}  // namespace PERFHIST_NAMESPACE::write
