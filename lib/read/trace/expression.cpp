#include "read/trace/expression.hpp"

#include <absl/strings/ascii.h>

#include <array>
#include <charconv>

#include "read/base/core.hpp"

namespace PERFHIST_NAMESPACE::read::trace {
namespace {

constexpr std::uint32_t kDeepestExpression = 100;
constexpr std::size_t kLongestPrintFormat = std::size_t{64} << 10;
constexpr std::string_view kWordCharacters =
    "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789";

struct Operator {
  std::string_view text;
  int precedence;
  std::optional<std::int64_t> (*apply)(std::int64_t, std::int64_t);
};

using Signed = std::int64_t;
using Outcome = std::optional<Signed>;
std::uint64_t bits(Signed value) { return static_cast<std::uint64_t>(value); }

/// An operator comes before any other that its text starts with.
constexpr std::array<Operator, 18> kOperators = {{
    {"||", 1, [](Signed a, Signed b) -> Outcome { return a != 0 || b != 0; }},
    {"&&", 2, [](Signed a, Signed b) -> Outcome { return a != 0 && b != 0; }},
    {"==", 6, [](Signed a, Signed b) -> Outcome { return a == b; }},
    {"!=", 6, [](Signed a, Signed b) -> Outcome { return a != b; }},
    {"<=", 7, [](Signed a, Signed b) -> Outcome { return a <= b; }},
    {">=", 7, [](Signed a, Signed b) -> Outcome { return a >= b; }},
    {"<<", 8, [](Signed a, Signed b) { return bits(b) < 64 ? Outcome(bits(a) << b) : std::nullopt; }},
    {">>", 8, [](Signed a, Signed b) { return bits(b) < 64 ? Outcome(bits(a) >> b) : std::nullopt; }},
    {"|", 3, [](Signed a, Signed b) -> Outcome { return a | b; }},
    {"^", 4, [](Signed a, Signed b) -> Outcome { return a ^ b; }},
    {"&", 5, [](Signed a, Signed b) -> Outcome { return a & b; }},
    {"<", 7, [](Signed a, Signed b) -> Outcome { return a < b; }},
    {">", 7, [](Signed a, Signed b) -> Outcome { return a > b; }},
    {"+", 9, [](Signed a, Signed b) { return Outcome(bits(a) + bits(b)); }},
    {"-", 9, [](Signed a, Signed b) { return Outcome(bits(a) - bits(b)); }},
    {"*", 10, [](Signed a, Signed b) { return Outcome(bits(a) * bits(b)); }},
    {"/", 10, [](Signed a, Signed b) { return b > 0 ? Outcome(a / b) : std::nullopt; }},
    {"%", 10, [](Signed a, Signed b) { return b > 0 ? Outcome(a % b) : std::nullopt; }},
}};

/// `__print_flags(VALUE, SEPARATOR, {MASK, NAME}...)` and `__print_symbolic(VALUE, {VALUE, NAME}...)`.
Value name_of(std::uint64_t value, const Expression& call, bool as_flags) {
  const std::string* separator =
      as_flags && call.operands.size() > 1 ? std::get_if<std::string>(&call.operands[1].constant) : nullptr;
  std::string names;
  const auto append = [&](const std::string& name) {
    names += (names.empty() || separator == nullptr ? "" : *separator) + name;
  };
  for (const Expression& pair : call.operands) {
    if (pair.operation != "{" || pair.operands.size() != 2) continue;
    const auto* mask = std::get_if<std::uint64_t>(&pair.operands[0].constant);
    const auto* name = std::get_if<std::string>(&pair.operands[1].constant);
    if (mask == nullptr || name == nullptr) continue;
    if (!as_flags && *mask == value) return *name;
    if (!as_flags || *mask == 0 || (value & *mask) != *mask) continue;
    append(*name);
    value &= ~*mask;
  }
  if (value != 0 || !as_flags) append("0x" + hex_digits(value));
  return names;
}

class Parser {
 public:
  struct Unparsable {};

  explicit Parser(const EventFormat& format) : format_(format), rest_(format.print_format) {}

  Expression expression() {
    if (++nesting_ > kDeepestExpression) throw Unparsable();
    Expression result = binary(1);
    if (take("?")) {
      Expression chosen = expression();
      expect(":");
      result = applied("?", {std::move(result), std::move(chosen), expression()});
    }
    --nesting_;
    return result;
  }

  bool take(std::string_view text) {
    if (!peek().starts_with(text)) return false;
    rest_.remove_prefix(text.size());
    return true;
  }

 private:
  std::string_view peek() {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\n"), rest_.size()));
    return rest_;
  }
  void expect(std::string_view text) {
    if (!take(text)) throw Unparsable();
  }
  std::string_view word() {
    const std::string_view found = peek().substr(0, peek().find_first_not_of(kWordCharacters));
    if (found.empty()) throw Unparsable();
    rest_.remove_prefix(found.size());
    return found;
  }

  /// What has only constants is worked out now, as flags are long expressions of them.
  static Expression applied(std::string_view operation, std::vector<Expression> operands) {
    Expression result{.operation = std::string(operation), .operands = std::move(operands)};
    bool is_constant = operation != "{";
    for (const Expression& operand : result.operands) {
      result.depth = std::max(result.depth, operand.depth + 1);
      is_constant &= operand.operation.empty() && !operand.field;
    }
    if (result.depth > kDeepestExpression) throw Unparsable();
    return is_constant ? Expression{.constant = result.evaluate({{}, false})} : result;
  }

  Expression binary(int least) {
    Expression left = unary();
    for (;;) {
      const auto* next = std::ranges::find_if(
          kOperators, [&](const Operator& each) { return peek().starts_with(each.text); });
      if (next == kOperators.end() || next->precedence < least) return left;
      take(next->text);
      left = applied(next->text, {std::move(left), binary(next->precedence + 1)});
    }
  }

  Expression unary() {
    if (++nesting_ > kDeepestExpression) throw Unparsable();
    const auto with = [&](std::string_view operation, std::uint64_t left) {
      return applied(operation, {{.constant = left}, unary()});
    };
    Expression result = take("-")                  ? with("-", 0)
                        : take("~")                ? with("^", UINT64_MAX)
                        : take("!")                ? with("==", 0)
                        : take("&") || take_cast() ? unary()
                                                   : primary();
    // An element of an array is not evaluated, but what follows it can be.
    if (take("[")) result = applied("[", list_until("]"));
    --nesting_;
    return result;
  }

  /// A cast is only words and stars in brackets, before an operand. The conversion does the narrowing.
  bool take_cast() {
    if (!peek().starts_with('(')) return false;
    const std::size_t end = rest_.find_first_not_of(std::string(kWordCharacters) + " *", 1);
    const std::size_t first = rest_.find_first_not_of(' ', 1);
    if (end == rest_.npos || rest_[end] != ')' ||
        kWordCharacters.find(rest_[first]) >= kWordCharacters.find('0'))
      return false;
    const std::size_t next = rest_.find_first_not_of(' ', end + 1);
    if (next == rest_.npos || (std::string(kWordCharacters) + "(~-").find(rest_[next]) == rest_.npos)
      return false;
    rest_.remove_prefix(next);
    return true;
  }

  std::vector<Expression> list_until(std::string_view end) {
    std::vector<Expression> items;
    while (!take(end)) {
      items.push_back(expression());
      if (!peek().starts_with(end)) expect(",");
    }
    return items;
  }

  Expression primary() {
    if (peek().starts_with('"') || peek().starts_with('\'')) return literal();
    if (take("{")) return applied("{", list_until("}"));
    if (take("(")) {
      Expression inner = expression();
      expect(")");
      return inner;
    }
    const std::string_view name = word();
    if (absl::ascii_isdigit(static_cast<unsigned char>(name[0]))) {
      const bool is_hex = name.starts_with("0x");
      std::uint64_t value = 0;
      std::from_chars(name.data() + (is_hex ? 2 : 0), name.data() + name.size(), value,
                      is_hex           ? 16
                      : name[0] == '0' ? 8
                                       : 10);
      return {.constant = value};
    }
    if (name == "REC" && take("->")) return field_named(word());
    if (!take("(")) return {};
    const bool is_of_field =
        name.starts_with("__get_") &&
        (name.ends_with("_str") || name.ends_with("_array") || name.ends_with("_sockaddr"));
    if (!is_of_field) return applied(name, list_until(")"));
    Expression text = field_named(word());
    expect(")");
    return text;
  }

  Expression field_named(std::string_view name) const {
    const Field* field = format_.find(name);
    return field != nullptr ? Expression{.field = *field} : Expression();
  }

  Expression literal() {
    const char quote = rest_[0];
    std::string text;
    while (take({&quote, 1})) {
      for (; !rest_.empty() && rest_[0] != quote; rest_.remove_prefix(1)) {
        const bool is_escape = rest_[0] == '\\' && rest_.size() > 1;
        if (is_escape) rest_.remove_prefix(1);
        text += is_escape && (rest_[0] == 'n' || rest_[0] == 't') ? ' ' : rest_[0];
      }
      expect({&quote, 1});
    }
    if (quote == '"') return {.constant = text};
    return {.constant = std::uint64_t{static_cast<unsigned char>(text.c_str()[0])}};
  }

  const EventFormat& format_;
  std::string_view rest_;
  std::uint32_t nesting_ = 0;
};

}  // namespace

Value Expression::evaluate(Cursor raw) const {
  if (field)
    return field->is_number()                 ? Value(field->number(raw))
           : field->form == Field::Form::text ? Value(field->text(raw))
                                              : Value();
  if (operands.empty()) return constant;
  const Value first = operands[0].evaluate(raw);
  const auto* number = std::get_if<std::uint64_t>(&first);
  if (number == nullptr) return {};
  if (operation == "?") return operands[*number != 0 ? 1 : 2].evaluate(raw);
  if (operation.starts_with("__print_flags")) return name_of(*number, *this, true);
  if (operation.starts_with("__print_symbolic")) return name_of(*number, *this, false);
  const auto* known = std::ranges::find(kOperators, operation, &Operator::text);
  if (known == kOperators.end()) return {};
  const Value second = operands[1].evaluate(raw);
  const auto* other = std::get_if<std::uint64_t>(&second);
  const Outcome result = other != nullptr
                             ? known->apply(static_cast<Signed>(*number), static_cast<Signed>(*other))
                             : std::nullopt;
  return result ? Value(bits(*result)) : Value();
}

std::vector<Expression> parse_print_arguments(const EventFormat& format) {
  std::vector<Expression> arguments;
  if (format.print_format.size() > kLongestPrintFormat) return arguments;
  Parser parser(format);
  try {
    do {
      arguments.push_back(parser.expression());
    } while (parser.take(","));
  } catch (const Parser::Unparsable&) {  // NOLINT(bugprone-empty-catch): the rest show their raw values.
  }
  return arguments;
}

}  // namespace PERFHIST_NAMESPACE::read::trace
