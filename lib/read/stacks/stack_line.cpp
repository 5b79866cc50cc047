#include "read/stacks/stack_line.hpp"

#include <absl/strings/ascii.h>

#include <algorithm>

#include "syntax/text.hpp"

namespace PERFHIST_NAMESPACE::read::stacks {
namespace {

/// Removes a last word in the given brackets, if `accepts` its contents.
template <typename Accepts>
std::string_view take_bracketed(std::string_view& line, std::string_view brackets, const Accepts& accepts) {
  for (std::size_t at = line.size();
       line.ends_with(brackets[1]) && (at = line.rfind(brackets[0], at - 1)) != line.npos && at > 0;) {
    const std::string_view inside = line.substr(at + 1, line.size() - at - 2);
    if (!text::is_blank(line[at - 1]) || !accepts(inside)) continue;
    line = text::trim(line.substr(0, at));
    return inside;
  }
  return {};
}

void take_source(std::string_view& line, StackFrame& frame) {
  const std::size_t at = line.rfind('@'), colon = line.rfind(':');
  const auto number = at != line.npos && colon != line.npos && colon > at + 1
                          ? text::to_number<std::uint32_t>(line.substr(colon + 1))
                          : std::nullopt;
  if (!number) return;
  frame.file = line.substr(at + 1, colon - at - 1);
  frame.line = *number;
  line = text::trim(line.substr(0, at));
}

}  // namespace

std::optional<StackFrame> parse_build_id_frame(std::string_view line) {
  constexpr std::size_t kShortestId = 32;  // Longer than any address.
  const auto [words, number] = text::split_last_word(line);
  const std::string_view id = text::trim(words);
  const auto address = number.starts_with("0x") ? text::to_address(number) : std::nullopt;
  if (!address ||
      (!id.empty() && (id.size() < kShortestId || !std::ranges::all_of(id, absl::ascii_isxdigit))))
    return std::nullopt;
  return StackFrame{.build_id = id, .address = *address};
}

StackFrame parse_stack_frame(std::string_view line) {
  if (const auto bare = parse_build_id_frame(line)) return *bare;
  constexpr std::size_t kShortestAddress = 6;  // A shorter word could be a name, such as `add`.
  StackFrame frame;
  if (line.starts_with("[inlined]")) {
    text::take_word(line);
    frame.inlined = true;
  }
  std::string_view rest = line;
  const std::string_view first = text::take_word(rest);
  const bool starts_with_digit = !first.empty() && text::is_digits(first.substr(0, 1));
  if (const auto address = text::to_address(first);
      address && (starts_with_digit || first.size() >= 2 * kShortestAddress)) {
    frame.address = *address;
    line = rest;
  }
  frame.dso = take_bracketed(line, "()", [](std::string_view dso) {
    return dso.starts_with('/') || dso.starts_with("./") || dso.starts_with("../") || dso.starts_with('[') ||
           dso == "inlined";
  });
  if (frame.dso == "inlined") frame = {.address = frame.address, .inlined = true};
  if (frame.dso.empty() && !line.starts_with('[')) {
    frame.dso =
        take_bracketed(line, "[]", [](std::string_view dso) { return dso.find_first_of(" :") == dso.npos; });
  }
  take_source(line, frame);
  if (const std::size_t tick = line.find('`'); tick < line.find(' ')) {
    frame.dso = line.substr(0, tick);
    line.remove_prefix(tick + 1);
  }
  if (const std::size_t plus = line.rfind('+'); plus != line.npos && plus > 0) {
    const std::string_view digits = line.substr(plus + 1);
    if (const auto offset = text::to_number<std::uint64_t>(digits, digits.starts_with("0x") ? 16 : 10)) {
      frame.offset = *offset;
      line = line.substr(0, plus);
    }
  }
  if (line.starts_with("b'") && line.ends_with('\'') && line.size() > 2)
    line = line.substr(2, line.size() - 3);  // Python's bytes.
  if (const auto address = line.starts_with("0x") ? text::to_address(line) : std::nullopt) {
    frame.address = *address;
  } else if (line != "[unknown]") {
    frame.function = line;
  }
  return frame;
}

bool is_kernel_root(std::string_view function) {
  constexpr std::string_view kStarts[] = {
      "entry_SYSCALL_", "entry_SYSENTER_",      "entry_INT80_",       "ret_from_fork",   "asm_exc_",
      "asm_sysvec_",    "asm_common_interrupt", "secondary_startup_", "common_startup_", "el0t_",
      "el0_sync",       "__secondary_switched", "__primary_switched"};
  return std::ranges::any_of(kStarts, [&](std::string_view start) { return function.starts_with(start); });
}

std::optional<Task> parse_task(std::string_view line) {
  if (const auto [comm, id] = text::split_last_word(line); id.starts_with('[') && id.ends_with(']')) {
    if (const auto number = text::to_number<std::int32_t>(id.substr(1, id.size() - 2)))
      return Task{text::trim(comm), *number};
  }
  if (text::take_word(line) != "-" || !line.ends_with(')')) return std::nullopt;
  const std::size_t open = line.rfind('(');
  const auto id = open != line.npos
                      ? text::to_number<std::int32_t>(line.substr(open + 1, line.size() - open - 2))
                      : std::nullopt;
  return id ? std::optional(Task{text::trim(line.substr(0, open)), *id}) : std::nullopt;
}

std::optional<KeysAndValue> parse_keys_and_value(std::string_view line) {
  const std::size_t start = line.find_last_of(" \t") + 1;
  const auto value = text::to_number<std::int64_t>(line.substr(start));
  const std::string_view keys = line.substr(0, start);
  if (!value || !(keys.empty() || keys.ends_with("  ") || keys.ends_with('\t'))) return std::nullopt;
  return KeysAndValue{text::trim(keys), *value};
}

bool starts_map_entry(std::string_view line) {
  const std::size_t end = line.find('[');
  return line.starts_with('@') && end != line.npos &&
         std::ranges::all_of(line.substr(1, end - 1),
                             [](unsigned char c) { return absl::ascii_isalnum(c) || c == '_'; });
}

}  // namespace PERFHIST_NAMESPACE::read::stacks
