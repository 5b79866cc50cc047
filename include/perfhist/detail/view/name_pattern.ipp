#pragma once
#ifndef PCRE2_CODE_UNIT_WIDTH  // A host may have its own, so only the names that end in _8 are used here.
#define PCRE2_CODE_UNIT_WIDTH 8
#endif
#include <pcre2.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <memory>
#include <new>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "perfhist/detail/base/compiled.hpp"
#include "perfhist/detail/view/name_pattern.hpp"
#include "perfhist/detail/view/pattern_syntax.hpp"

namespace PERFHIST_NAMESPACE::detail {

struct NamePattern::Regex {
  /// Names are bytes, and the syntax is ECMAScript's: `[^]` is any byte, `\u0041` is `A`, and `$` is only the
  /// very end. A callout before each item counts the steps.
  static constexpr std::uint32_t kOptions = PCRE2_NEVER_UTF | PCRE2_NEVER_UCP | PCRE2_ALLOW_EMPTY_CLASS |
                                            PCRE2_ALT_BSUX | PCRE2_DOLLAR_ENDONLY | PCRE2_NO_AUTO_CAPTURE |
                                            PCRE2_NO_AUTO_POSSESS | PCRE2_AUTO_CALLOUT;

  // PCRE2's own limits, which hold for one name.
  static constexpr std::uint32_t kMatchLimit = 16 << 20, kDepthLimit = 1 << 18, kHeapLimitInKiB = 32 << 10;
  // In ints: two lists of states of three each, for a pattern of the largest size with its callouts.
  static constexpr std::size_t kWorkspace = 32 * kMaxPatternSize;

  // The limit for all names together. Steps that one name does not need are left for the next. The first
  // bytes of a name get more, so that a pattern such as `(?=.*a)b`, which reads the rest of a name from each
  // start, works on names of a kilobyte, and is still refused soon on a huge one.
  static constexpr std::int64_t kStepsToStartWith = 16 << 20, kStepsForEachByte = 256;
  static constexpr std::int64_t kFirstBytes = 4096, kMoreStepsForAFirstByte = 768;
  // A state is compared with the others that are alive at its byte. This many of them cost one step.
  static constexpr std::int64_t kStatesOfAStep = 64;

  template <typename T>
  using Owned = std::unique_ptr<T, void (*)(T*)>;

  template <typename T>
  static Owned<T> own(T* made, void (*free)(T*)) {
    if (made == nullptr) throw std::bad_alloc();
    return {made, free};
  }

  /// Returns PCRE2's error, or 0.
  int compile(const std::string& pattern, std::uint32_t options) {
    const auto settings = own(pcre2_compile_context_create_8(nullptr), pcre2_compile_context_free_8);
    pcre2_set_newline_8(settings.get(), PCRE2_NEWLINE_ANYCRLF);
    int error = 0;
    PCRE2_SIZE offset = 0;
    code.reset(pcre2_compile_8(reinterpret_cast<PCRE2_SPTR8>(pattern.data()), pattern.size(),
                               kOptions | options, &error, &offset, settings.get()));
    if (error == PCRE2_ERROR_HEAP_FAILED) throw std::bad_alloc();
    pcre2_set_match_limit_8(context.get(), kMatchLimit);
    pcre2_set_depth_limit_8(context.get(), kDepthLimit);
    pcre2_set_heap_limit_8(context.get(), kHeapLimitInKiB);
    pcre2_set_callout_8(context.get(), count_step, this);
    return code ? 0 : error;
  }

  /// Returns as `pcre2_match` does. PCRE2's DFA matcher follows all ways at once, so it never backtracks.
  int match(std::string_view name) {
    const auto size = static_cast<std::int64_t>(name.size());
    steps_left += kStepsForEachByte * size + kMoreStepsForAFirstByte * std::min(size, kFirstBytes);
    nr_alive = 0;
    const auto* bytes = reinterpret_cast<PCRE2_SPTR8>(name.data());
    int result = pcre2_dfa_match_8(code.get(), bytes, name.size(), 0, PCRE2_DFA_SHORTEST, data.get(),
                                   context.get(), workspace.data(), workspace.size());
    // Inside a lookahead its room for states is fixed, and too small for a long list of names.
    if (result == PCRE2_ERROR_DFA_WSSIZE)
      result = pcre2_match_8(code.get(), bytes, name.size(), 0, 0, data.get(), context.get());
    if (result == PCRE2_ERROR_NOMEMORY) throw std::bad_alloc();
    return result;
  }

  static int count_step(pcre2_callout_block_8* step, void* regex) {
    Regex& self = *static_cast<Regex*>(regex);
    if (std::exchange(self.position, step->current_position) != step->current_position) self.nr_alive = 0;
    self.steps_left -= 1 + self.nr_alive++ / kStatesOfAStep;
    return self.steps_left < 0 ? PCRE2_ERROR_MATCHLIMIT : 0;
  }

  static std::string text_of(int error) {
    std::array<PCRE2_UCHAR8, 256> text{};
    pcre2_get_error_message_8(error, text.data(), text.size());
    return reinterpret_cast<const char*>(text.data());
  }

  Owned<pcre2_code_8> code{nullptr, pcre2_code_free_8};
  Owned<pcre2_match_context_8> context =
      own(pcre2_match_context_create_8(nullptr), pcre2_match_context_free_8);
  Owned<pcre2_match_data_8> data = own(pcre2_match_data_create_8(1, nullptr), pcre2_match_data_free_8);
  std::int64_t steps_left = kStepsToStartWith;
  std::size_t position = 0;   // In the name, at the latest step.
  std::int64_t nr_alive = 0;  // The steps at that position so far.
  std::vector<int> workspace = std::vector<int>(kWorkspace);
};

PERFHIST_FUNCTION Result<NamePattern> NamePattern::compile(const std::string& expression,
                                                           const std::string& role) {
  constexpr std::string_view kIgnoreCase = "(?i)";
  const bool ignores_case = expression.starts_with(kIgnoreCase);
  std::string label = role + " '" + expression + "': ";
  const Result<std::string> pattern =
      PatternTranslator(expression.substr(ignores_case ? kIgnoreCase.size() : 0)).translate();
  if (const Status& failure = pattern.status(); !failure.ok())
    return Status{failure.code(),
                  (failure.code() == ErrorCode::limit ? role + " " : label) + failure.message()};

  auto regex = std::make_shared<Regex>();
  const int error = regex->compile(*pattern, ignores_case ? PCRE2_CASELESS : 0);
  if (error == 0) return NamePattern(std::move(regex), std::move(label));
  const bool is_limit =
      error == PCRE2_ERROR_PARENTHESES_NEST_TOO_DEEP || error == PCRE2_ERROR_PATTERN_TOO_LARGE;
  return Status{is_limit ? ErrorCode::limit : ErrorCode::invalid, label + Regex::text_of(error)};
}

[[gnu::noinline]] PERFHIST_FUNCTION NamePattern::Verdict NamePattern::try_on(std::string_view name,
                                                                             Status& failure) {
  const int result = regex_->match(name);
  if (result >= 0) return Verdict::yes;
  if (result == PCRE2_ERROR_NOMATCH) return Verdict::no;
  failure = {ErrorCode::limit,
             label_ + "it takes too long on these names; make it simpler, or start it with ^"};
  return Verdict::untried;
}

}  // namespace PERFHIST_NAMESPACE::detail
