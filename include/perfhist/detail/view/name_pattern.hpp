#pragma once
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <utility>

#include "perfhist/detail/store/tables.hpp"
#include "perfhist/status.hpp"

namespace PERFHIST_NAMESPACE::detail {

/// A view's regular expression, which is tried once on each distinct name. Its work may grow in step with the
/// bytes of those names and no faster. Past that it gives up, and the snapshot fails.
class NamePattern {
 public:
  /// `role` names the option in an error.
  static Result<NamePattern> compile(const std::string& expression, const std::string& role);

  /// The empty name, which is that of no symbol, never matches. If the pattern cannot tell, this sets
  /// `failure`.
  bool matches(const Tables& tables, StringId name, Status& failure) {
    if (name == kEmptyString) return false;
    Verdict& verdict = verdicts_.extended_to(name, Verdict::untried);
    if (verdict == Verdict::untried && failure.ok()) verdict = try_on(tables.strings[name], failure);
    return verdict == Verdict::yes;
  }

  /// For a name that is not interned.
  bool matches(std::string_view name, Status& failure) {
    return failure.ok() && try_on(name, failure) == Verdict::yes;
  }

 private:
  enum class Verdict : std::uint8_t { untried, no, yes };
  struct Regex;

  NamePattern(std::shared_ptr<Regex> regex, std::string label)
      : regex_(std::move(regex)), label_(std::move(label)) {}

  Verdict try_on(std::string_view name, Status& failure);

  std::shared_ptr<Regex> regex_;
  std::string label_;
  PagedVector<Verdict, StringId> verdicts_;
};

}  // namespace PERFHIST_NAMESPACE::detail

#ifndef PERFHIST_COMPILED
#include "perfhist/detail/view/name_pattern.ipp"
#endif
