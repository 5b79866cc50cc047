#pragma once
#include <regex.h>

#include <array>
#include <cstdint>
#include <memory>
#include <new>
#include <string>
#include <vector>

#include "perfhist/detail/tables.hpp"
#include "perfhist/status.hpp"

namespace perfhist::detail {

/// A POSIX extended regular expression, as perf's are, that is tried once on each distinct name.
class NamePattern {
 public:
  /// `role` names the option in an error.
  static Result<NamePattern> compile(const std::string& expression, const char* role) {
    constexpr std::size_t kLongest = 2048;  // regcomp recurses into each pair of brackets.
    if (expression.size() > kLongest) {
      return Status{ErrorCode::limit, std::string(role) + " is longer than the limit of 2048 bytes"};
    }
    auto regex = std::make_unique<regex_t>();
    if (const int error = regcomp(regex.get(), expression.c_str(), REG_EXTENDED | REG_NOSUB); error != 0) {
      if (error == REG_ESPACE) throw std::bad_alloc();
      std::array<char, 128> cause{};
      regerror(error, regex.get(), cause.data(), cause.size());
      return Status{ErrorCode::invalid, std::string(role) + " '" + expression + "': " + cause.data()};
    }
    return NamePattern(regex.release());
  }

  /// The empty name, which is that of no symbol, never matches.
  bool matches(const Tables& tables, StringId name) {
    if (name == kEmptyString) return false;
    if (name >= verdicts_.size()) verdicts_.resize(tables.strings.size(), Verdict::untried);
    if (verdicts_[name] == Verdict::untried) {
      const bool found = regexec(regex_.get(), tables.strings[name].data(), 0, nullptr, 0) == 0;
      verdicts_[name] = found ? Verdict::yes : Verdict::no;
    }
    return verdicts_[name] == Verdict::yes;
  }

 private:
  enum class Verdict : std::uint8_t { untried, no, yes };
  struct Free {
    void operator()(regex_t* regex) const {
      regfree(regex);
      delete regex;
    }
  };
  explicit NamePattern(regex_t* regex) : regex_(regex) {}

  std::unique_ptr<regex_t, Free> regex_;
  std::vector<Verdict> verdicts_;
};

}  // namespace perfhist::detail
