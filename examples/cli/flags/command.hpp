// A command as plain data, so that only command_line.cpp includes the parser library.
#pragma once
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "flags/flag.hpp"

namespace cli {

struct Command {
  const char* name;
  const char* summary;
  const char* examples;
  Flags flags;
  std::function<int()> run;  ///< Returns the exit code. Owns the settings that `flags` write to.
  std::vector<std::string>* program = nullptr;  ///< Gets the words after `--`, if the command runs one.
  std::function<void(const std::string&)>
      take_argument;  ///< Gets each word that is not a flag. May be empty.
};

std::string man_page(std::span<const Command> commands);

/// Applies the flags and returns the command to run, or null after printing the help or the version.
const Command* parse_command_line(int argc, const char* const* argv, std::span<const Command> commands);

}  // namespace cli
