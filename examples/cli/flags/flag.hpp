// A flag as plain data, and ways to make and combine flags.
#pragma once
#include <functional>
#include <initializer_list>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace cli {

struct Flag {
  const char* names;       ///< Such as "-i,--input".
  const char* value_name;  ///< Null if the flag takes no value.
  const char* help;
  /// Called for each use, in the order of the command line. Throws UsageError on a bad value.
  std::function<void(const std::string& value)> apply;
  /// Set only if the value is optional: tells whether the next word is the value. A missing value is passed
  /// to `apply` as the empty string.
  std::function<bool(const std::string& word)> is_value;
  bool takes_many = false;  ///< `apply` is then called for each value.
};

using Flags = std::vector<Flag>;

/// A flag with no value that stores `state` in `target`.
template <class Target, class State = bool>
Flag switch_flag(const char* names, const char* help, Target& target, State state = true) {
  return {names, nullptr, help, [&target, state](const std::string&) { target = state; }};
}

/// A flag that stores its value in `target`.
template <class Target>
Flag text_flag(const char* names, const char* value_name, const char* help, Target& target) {
  return {names, value_name, help, [&target](const std::string& value) { target = value; }};
}

/// A flag that is accepted for compatibility with perf and has no effect.
inline Flag accepted_flag(const char* names, const char* help) {
  return {names, nullptr, help, [](const std::string&) {}};
}

inline Flags join(std::initializer_list<Flags> groups) {
  Flags all;
  for (const Flags& group : groups) all.insert(all.end(), group.begin(), group.end());
  return all;
}

/// Returns `inherited` without the flags whose long name is in `own` or `dropped`. A flag whose short name is
/// in `own` keeps only its long name.
Flags without_clashes(Flags inherited, const Flags& own,
                      std::initializer_list<std::string_view> dropped = {});

/// The long names, such as "--input", of the flags that the command line used.
using GivenFlags = std::set<std::string_view>;

/// Returns `flags`, changed so that each use of one is also noted in `given`.
Flags noting_uses(Flags flags, GivenFlags& given);

}  // namespace cli
