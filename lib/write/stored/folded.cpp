// Folded stacks, a line for each distinct path, in the order of their names.
#include <string>
#include <vector>

#include "syntax/text.hpp"
#include "write/stored/stored.hpp"

namespace PERFHIST_NAMESPACE::write {
namespace {

/// The format has no escapes, so `;` becomes `:`. Control characters, and a `#` that would start a comment,
/// become `\xNN`.
std::string folded_name(const Frame& frame) {
  if (frame.function.empty()) return frame.address != 0 ? "0x" + hex_digits(frame.address) : "[unknown]";
  std::string text(frame.function), name;
  if (!frame.file.empty()) text.append(" ").append(frame.file).append(":").append(std::to_string(frame.line));
  for (std::size_t index = 0; index < text.size(); ++index) {
    const auto byte = static_cast<unsigned char>(text[index]);
    const auto is_c1 = [&](std::size_t at) {
      return at + 1 < text.size() && text[at] == '\xc2' && (text[at + 1] & 0xe0) == 0x80;
    };
    if (byte < ' ' || byte == 0x7f || is_c1(index) || (index > 0 ? is_c1(index - 1) : byte == '#')) {
      name.append(byte < 16 ? "\\x0" : "\\x").append(hex_digits(byte));
    } else {
      name += byte == ';' ? ':' : text[index];
    }
  }
  return name;
}

std::string as_decimal(std::int64_t millionths) {
  std::string digits = std::to_string(magnitude(millionths));
  digits.insert(0, 7 - std::min<std::size_t>(7, digits.size()), '0');
  digits.insert(digits.size() - 6, ".");
  digits.erase(digits.find_last_not_of('0') + 1);
  if (digits.back() == '.') digits.pop_back();
  return millionths < 0 ? "-" + digits : digits;
}

void write_lines(const StoredJob& job) {
  const bool has_fractions = !job.evsels.empty() && job.evsels[0]->unit() == text::kMillionths;
  std::string text, line;
  const auto flush = [&] {
    hand_over(job.sink, text);
    text.clear();
  };
  std::vector<std::size_t> ends{0};  // The length of `line` after each of its frames.
  job.port.for_each_path(
      job.evsels, folded_name,
      [&](std::size_t nr_shared, std::span<const std::string_view> new_names, std::int64_t period) {
        ends.resize(nr_shared + 1);
        line.resize(ends.back());
        for (const std::string_view name : new_names) ends.push_back((line.append(name) += ';').size());
        if (period == 0) return;
        text.append(line).back() = ' ';
        text.append(has_fractions ? as_decimal(period) : std::to_string(period)).push_back('\n');
        if (text.size() >= kPieceSize) flush();
      });
  flush();
}

}  // namespace

void write_folded(const Job& job) {
  write_stored(job, {.holds_one_event = true, .holds_addresses = false, .write = write_lines});
}

}  // namespace PERFHIST_NAMESPACE::write
