#pragma once
#include <cstdint>
#include <string>
#include <utility>

#include "perfhist/detail/store/tables.hpp"
#include "perfhist/detail/view/metered_regex.hpp"
#include "perfhist/detail/view/pattern_shape.hpp"
#include "perfhist/status.hpp"

namespace PERFHIST_NAMESPACE::detail {

/// A view's regular expression, which is tried once on each distinct name. Its work may grow in step with the
/// bytes of those names and no faster. Past that it gives up, and the snapshot fails.
class NamePattern {
 public:
  /// `role` names the option in an error.
  static Result<NamePattern> compile(const std::string& expression, const std::string& role) {
    constexpr std::string_view kIgnoreCase = "(?i)";
    const bool ignores_case = expression.starts_with(kIgnoreCase);
    const std::string body = expression.substr(ignores_case ? kIgnoreCase.size() : 0);
    const PatternShape shape(body);
    if (std::max(shape.size, body.size()) > PatternShape::kLargest)
      return Status{ErrorCode::limit,
                    role + " is longer than the limit of 2048 bytes, with its {n} written out"};
    std::string label = role + " '" + expression + "': ";
    if (shape.has_back_reference)
      return Status{ErrorCode::invalid, label + "back-references are not supported"};
    if (shape.has_reversed_range) return Status{ErrorCode::invalid, label + "a range ends before it starts"};
    try {
      MeteredRegex regex(body, ignores_case, shape);
      return NamePattern(std::move(regex), shape, std::move(label));
    } catch (const std::regex_error& error) {
      const bool has_flag = body.find("(?i") != std::string::npos;
      return Status{ErrorCode::invalid,
                    label + (has_flag ? "the only flag is (?i), at the very start" : error.what())};
    }
  }

  /// The empty name, which is that of no symbol, never matches. If the pattern cannot tell, this sets
  /// `failure`.
  bool matches(const Tables& tables, StringId name, Status& failure) {
    if (name == kEmptyString) return false;
    Verdict& verdict = verdicts_.extended_to(name, Verdict::untried);
    if (verdict == Verdict::untried && failure.ok()) verdict = try_on(tables.strings[name], failure);
    return verdict == Verdict::yes;
  }

 private:
  enum class Verdict : std::uint8_t { untried, no, yes };

  // A step takes some tens of nanoseconds. Steps that one name does not need are left for the next.
  static constexpr std::int64_t kStepsToStartWith = 16 << 20;
  static constexpr std::int64_t kStepsForEachByte = 256;

  NamePattern(MeteredRegex regex, const PatternShape& shape, std::string label)
      : regex_(std::move(regex)),
        meter_{kStepsToStartWith, 4 + static_cast<std::int64_t>(shape.size / 8)},
        is_by_lines_(shape.has_anchor_in_lookahead),
        label_(std::move(label)) {}

  [[gnu::noinline]] Verdict try_on(std::string_view name, Status& failure) {
    if (is_by_lines_ && name.find_first_of("\n\r") != std::string_view::npos) {
      failure = {ErrorCode::unsupported,
                 label_ + "^ or \\b in a lookahead cannot be tried on a name that has a line break"};
      return Verdict::untried;
    }
    meter_.steps_left +=
        (kStepsForEachByte + 16 * meter_.steps_per_byte) * static_cast<std::int64_t>(name.size());
    try {
      return regex_.is_found_in(name, meter_) ? Verdict::yes : Verdict::no;
    } catch (const std::regex_error&) {
      failure = {ErrorCode::limit,
                 label_ + "it takes too long on these names; make it simpler, or start it with ^"};
      return Verdict::untried;
    }
  }

  MeteredRegex regex_;
  MeteredRegex::Meter meter_;
  bool is_by_lines_;
  std::string label_;
  PagedVector<Verdict, StringId> verdicts_;
};

}  // namespace PERFHIST_NAMESPACE::detail
