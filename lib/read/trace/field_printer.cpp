#include "read/trace/field_printer.hpp"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <charconv>

#include "perfhist/sample.hpp"
#include "read/trace/pointer_text.hpp"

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

/// A conversion of printf, taken apart.
struct Conversion {
  /// `stars` give the width and the precision that the text leaves open.
  Conversion(std::string_view text, std::span<const Expression> stars, Cursor raw) {
    constexpr std::int64_t kWidest = 1024;
    const auto take_any_of = [&](std::string_view letters) {
      const std::string_view part = text.substr(0, text.find_first_not_of(letters));
      text.remove_prefix(part.size());
      return part;
    };
    const auto take_number = [&] {
      std::int64_t number = 0;
      if (const std::string_view digits = take_any_of("0123456789*"); digits != "*") {
        std::from_chars(digits.data(), digits.data() + digits.size(), number);
      } else if (!stars.empty()) {
        const Value value = stars[0].evaluate(raw);
        if (const auto* known = std::get_if<std::uint64_t>(&value))
          number = static_cast<std::int32_t>(*known);
        stars = stars.subspan(1);
      }
      return static_cast<std::size_t>(std::clamp<std::int64_t>(number, 0, kWidest));
    };
    flags = take_any_of("#-+ 0");
    width = take_number();
    if (!take_any_of(".").empty()) precision = take_number();
    size = take_any_of("hlLzjt");
    kind = text;
  }

  bool has(char flag) const { return flags.find(flag) != flags.npos; }
  std::string padded(std::string text) const {
    return text.insert(has('-') ? text.size() : 0, width - std::min(width, text.size()), ' ');
  }

  std::string_view flags, size, kind;
  std::size_t width = 0;
  std::optional<std::size_t> precision;
};

std::optional<std::string> number_text(const Conversion& conversion, std::uint64_t value,
                                       const FieldPrinter::NameCode& name_code) {
  const std::string_view kind = conversion.kind, size = conversion.size;
  if (kind == "ps" || kind == "pS" || kind == "pf" || kind == "pF") {
    const std::string name = name_code(value, kind[1] == 'S' || kind[1] == 'F');
    return name.empty() ? "0x" + digits_of(value, 16) : name;
  }
  if (kind == "p") return value != 0 ? "0x" + digits_of(value, 16) : "(nil)";
  if (kind == "c") return std::string(1, static_cast<char>(value));
  if (kind.size() != 1 || std::string_view("diuxXo").find(kind[0]) == kind.npos) return std::nullopt;

  const int unused = size.empty() ? 32 : size == "hh" ? 56 : size == "h" ? 48 : 0;
  const bool is_signed = kind == "d" || kind == "i", is_hex = kind == "x" || kind == "X";
  const std::int64_t extended = static_cast<std::int64_t>(value << unused) >> unused;
  const std::string digits = is_signed ? digits_of(magnitude(extended), 10)
                                       : digits_of(value << unused >> unused, is_hex        ? 16
                                                                              : kind == "o" ? 8
                                                                                            : 10);
  std::string text;
  if (is_signed) text = extended < 0 ? "-" : conversion.has('+') ? "+" : "";
  if (conversion.has('#') && extended != 0) text += is_hex ? "0x" : kind == "o" ? "0" : "";
  const bool fills = conversion.has('0') && !conversion.has('-');
  const std::size_t least = std::max(conversion.precision.value_or(0),
                                     fills ? conversion.width - std::min(conversion.width, text.size()) : 0);
  text.append(least - std::min(least, digits.size()), '0').append(digits);
  return kind == "X" ? absl::AsciiStrToUpper(text) : text;
}

std::optional<std::string> argument_text(const Conversion& conversion, const Expression& argument, Cursor raw,
                                         const FieldPrinter::NameCode& name_code) {
  if (argument.field && conversion.kind.starts_with('p') && conversion.kind.size() > 1) {
    // For hex digits, the width is the number of bytes.
    const bool is_hex = conversion.kind[1] == 'h';
    const std::string_view bytes = argument.field->bytes(raw).substr(0, is_hex ? conversion.width : SIZE_MAX);
    if (auto text = pointee_text(conversion.kind.substr(1), bytes, raw.swapped())) return text;
  }
  const Value value = argument.evaluate(raw);
  if (const auto* number = std::get_if<std::uint64_t>(&value))
    return number_text(conversion, *number, name_code);
  const auto* text = std::get_if<std::string>(&value);
  if (text == nullptr || conversion.kind != "s") return std::nullopt;
  return text->substr(0, conversion.precision.value_or(SIZE_MAX));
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
      const std::size_t first = std::min(argument, arguments.size());
      argument += 1 + static_cast<std::size_t>(std::ranges::count(conversion, '*'));
      if (at >= start) {
        std::vector<Expression> own(arguments.data() + first,
                                    arguments.data() + std::min(argument, arguments.size()));
        if (argument > arguments.size()) own.emplace_back();
        pieces_.push_back({std::exchange(literal, {}), std::string(conversion), std::move(own)});
      }
    }
    at += conversion.size();
  }
  if (literal.ends_with(',')) literal.pop_back();
  if (!pieces_.empty()) pieces_.push_back({literal, "", {}});
}

std::string FieldPrinter::text(Cursor raw, const NameCode& name_code) const {
  std::string text;
  bool is_padded = false;
  for (const Piece& piece : pieces_) {
    text += piece.literal;
    // Blanks around a value only line it up with others.
    if (piece.conversion.empty()) return is_padded ? std::string(absl::StripAsciiWhitespace(text)) : text;
    const Conversion conversion(piece.conversion, piece.arguments, raw);
    const std::optional<std::string> part = argument_text(conversion, piece.arguments.back(), raw, name_code);
    is_padded |= conversion.width != 0;
    constexpr std::size_t kLongestValue = std::size_t{64} << 10;
    if (!part || text.size() > kLongestValue) break;
    text += conversion.padded(*part);
  }
  return field_.text(raw);
}

}  // namespace PERFHIST_NAMESPACE::read::trace
