// A command as plain data, so that only command_line.cpp needs the flag parser.
#pragma once
#include <functional>
#include <initializer_list>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "output.hpp"

namespace cli {

struct Flag {
  const char* names;       ///< Such as "-i,--input".
  const char* value_name;  ///< Null if it takes no value.
  const char* help;
  /// Called for each use, in the order of the command line. Throws UsageError on a bad value.
  std::function<void(const std::string& value)> apply;
  /// If the value is optional: whether the next word is one. A missing value is the empty string.
  std::function<bool(const std::string& word)> is_value;
  bool takes_many = false;  ///< `apply` is then called for each value.
};

using Flags = std::vector<Flag>;

/// A flag with no value that stores `state` in `target`.
template <class Target>
Flag switch_flag(const char* names, const char* help, Target& target, bool state = true) {
  return {names, nullptr, help, [&target, state](const std::string&) { target = state; }};
}

/// A flag that stores its value in `target`.
template <class Target>
Flag text_flag(const char* names, const char* value_name, const char* help, Target& target) {
  return {names, value_name, help, [&target](const std::string& value) { target = value; }};
}

/// A flag of perf's that asks for what we do anyway.
inline Flag accepted_flag(const char* names, const char* help) {
  return {names, nullptr, help, [](const std::string&) {}};
}

inline Flags join(std::initializer_list<Flags> groups) {
  Flags all;
  for (const Flags& group : groups) all.insert(all.end(), group.begin(), group.end());
  return all;
}

/// `inherited`, less the flags with these long names and the short names that `own` takes.
Flags without_clashes(Flags inherited, const Flags& own,
                      std::initializer_list<std::string_view> dropped = {});

struct Command {
  const char* name;
  const char* summary;
  const char* examples;
  Flags flags;
  std::function<int(Output&)> run;              ///< Owns what the flags write to. Returns the exit code.
  std::vector<std::string>* program = nullptr;  ///< Gets the words after `--`, if the command runs one.
  std::function<void(const std::string&)> take_argument;  ///< For each word that is no flag, if it takes any.
};

Command report_command();
Command streams_command();
Command top_command();
Command diff_command();
Command compare_command();
Command export_command();

void print_man_page(Output& out, std::span<const Command> commands);

/// Applies the flags and returns the command to run, or null after printing the help or the version.
const Command* parse_command_line(int argc, const char* const* argv, std::span<const Command> commands,
                                  Output& out);

}  // namespace cli
