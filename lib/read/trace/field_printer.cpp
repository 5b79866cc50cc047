#include "read/trace/field_printer.hpp"

#include <absl/strings/ascii.h>

#include <charconv>

namespace PERFHIST_NAMESPACE::read::trace {
namespace {

constexpr std::string_view kFlagsAndSizes = "#-+ 0123456789.*hlLzjt";

/// What follows a percent sign, up to the end of the conversion. The kernel has letters after `p`.
std::string_view conversion_at(std::string_view text) {
  std::size_t end = std::min(text.find_first_not_of(kFlagsAndSizes), text.size() - 1);
  if (text[end++] == 'p') {
    while (end < text.size() && absl::ascii_isalnum(static_cast<unsigned char>(text[end]))) ++end;
  }
  return text.substr(0, end);
}

std::string digits_of(std::uint64_t value, int base) {
  std::array<char, 24> digits{};
  return {digits.data(), std::to_chars(digits.data(), digits.data() + digits.size(), value, base).ptr};
}

std::optional<std::string> converted(std::string_view conversion, std::uint64_t value,
                                     const FieldPrinter::NameCode& name_code) {
  const std::size_t letter = std::min(conversion.find_first_not_of(kFlagsAndSizes), conversion.size());
  const std::string_view flags = conversion.substr(0, letter), kind = conversion.substr(letter);
  if (kind == "ps" || kind == "pS" || kind == "pf" || kind == "pF") {
    const std::string name = name_code(value, kind[1] == 'S' || kind[1] == 'F');
    return name.empty() ? "0x" + digits_of(value, 16) : name;
  }
  if (kind == "p") return value != 0 ? "0x" + digits_of(value, 16) : "(nil)";
  if (kind == "c") return std::string(1, static_cast<char>(value));
  if (kind.size() != 1 || std::string_view("diuxo").find(kind[0]) == kind.npos) return std::nullopt;

  const auto has = [&](std::string_view part) { return flags.find(part) != flags.npos; };
  const int unused = flags.find_first_of("lLzjt") != flags.npos ? 0 : has("hh") ? 56 : has("h") ? 48 : 32;
  value <<= unused;
  if (kind == "d" || kind == "i") return std::to_string(static_cast<std::int64_t>(value) >> unused);
  const std::string digits = digits_of(value >> unused, kind == "u" ? 10 : kind == "x" ? 16 : 8);
  const std::string prefix = !has("#") || value == 0 ? "" : kind == "x" ? "0x" : "0";
  const std::string_view width_text = flags.substr(flags.starts_with('#') ? 1 : 0);
  std::uint8_t width = 0;
  if (width_text.starts_with('0'))
    std::from_chars(width_text.data(), width_text.data() + width_text.size(), width);
  return prefix + std::string(width - std::min<std::size_t>(width, prefix.size() + digits.size()), '0') +
         digits;
}

}  // namespace

FieldPrinter::FieldPrinter(Field field, const std::vector<Expression>& arguments) : field_(std::move(field)) {
  const std::string* format = arguments.empty() ? nullptr : std::get_if<std::string>(&arguments[0].constant);
  if (format == nullptr) return;
  const std::size_t named = (" " + *format).find(" " + field_.name + "=");
  if (named == format->npos) return;
  const std::size_t start = named + field_.name.size() + 1,
                    end = std::min(format->find(' ', start), format->size());
  std::string literal;
  for (std::size_t at = 0, argument = 1; at < end; ++at) {
    const bool is_percent = (*format)[at] == '%' && at + 1 < format->size();
    const std::string_view conversion =
        is_percent ? conversion_at(std::string_view(*format).substr(at + 1)) : "";
    if (conversion.empty() || conversion == "%") {
      if (at >= start) literal += (*format)[at];
    } else {
      argument += static_cast<std::size_t>(std::ranges::count(conversion, '*'));
      if (at >= start)
        pieces_.push_back({std::exchange(literal, {}), std::string(conversion),
                           argument < arguments.size() ? arguments[argument] : Expression()});
      ++argument;
    }
    at += conversion.size();
  }
  if (literal.ends_with(',')) literal.pop_back();
  if (!pieces_.empty()) pieces_.push_back({literal, "", {}});
}

std::string FieldPrinter::text(Cursor raw, const NameCode& name_code) const {
  std::string text;
  for (const Piece& piece : pieces_) {
    text += piece.literal;
    if (piece.conversion.empty()) return text;
    const Value value = piece.argument.evaluate(raw);
    std::optional<std::string> part;
    if (const auto* number = std::get_if<std::uint64_t>(&value))
      part = converted(piece.conversion, *number, name_code);
    if (const auto* own = std::get_if<std::string>(&value); own != nullptr && piece.conversion.ends_with('s'))
      part = *own;
    constexpr std::size_t kLongestValue = std::size_t{64} << 10;
    if (!part || text.size() > kLongestValue) break;
    text += *part;
  }
  return field_.text(raw);
}

}  // namespace PERFHIST_NAMESPACE::read::trace
