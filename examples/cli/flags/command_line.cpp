#include <fmt/format.h>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <algorithm>
#include <map>
#include <perfhist/parse.hpp>

#include "base/console.hpp"
#include "base/errors.hpp"
#include "base/library.hpp"
#include "flags/command.hpp"

namespace cli {
namespace {

constexpr const char* kExamples = R"(Examples:
  perfhist run -- ./program     Record it, and say why it is slow. Then:
  perfhist report               Where the time goes, with call graphs
  perfhist streams              The five hottest whole call paths
  perfhist diff old.data new.data   What got slower
  perfhist report --help        A command's flags and examples)";

struct Registered {
  const Flag* flag;
  std::size_t uses = 0;
};

CLI::Option* add_flag(CLI::App& app, const Flag& flag) {
  const std::string help = flag.help;
  if (flag.value_name == nullptr) return app.add_flag(flag.names, help)->disable_flag_override();
  return app.add_option(flag.names, help)
      ->type_name(flag.value_name)
      ->expected(1, flag.takes_many ? -1 : 1)
      ->allow_extra_args(flag.takes_many)
      ->take_all();
}

/// As in perf, a long flag may be given by any start that fits only one.
std::string in_full(const std::string& word, const Command& command) {
  // These are perf's own flags, which we lack, and not starts of ours.
  constexpr std::string_view kLacked[] = {"--prefix", "--source", "--count", "--group"};
  const std::string_view start = std::string_view(word).substr(0, word.find('='));
  if (!start.starts_with("--") || start.size() == 2 || std::ranges::count(kLacked, start) != 0) return word;
  std::vector<std::string_view> fitting;
  if (std::string_view("--help").starts_with(start)) fitting.emplace_back("--help");
  for (const Flag& flag : command.flags) {
    for (const std::string_view name : split_list(flag.names)) {
      if (name == start) return word;
      // perf has no --state, and its users write --stat.
      if (name == "--stats" && (start == "--stat" || start == "--sta")) return std::string(name);
      if (name.starts_with(start)) fitting.push_back(name);
    }
  }
  if (fitting.size() > 1)
    throw UsageError(fmt::format("the flag {} could be {}", start, fmt::join(fitting, " or ")));
  return fitting.empty() ? word : std::string(fitting[0]) + word.substr(start.size());
}

/// Returns the words in reverse order, as CLI11 takes them. Where an optional value was left out, inserts an
/// empty word.
std::vector<std::string> words_to_parse(std::span<const char* const> given,
                                        std::span<const Command> commands) {
  const auto command = std::ranges::find_if(
      commands, [&](const Command& c) { return !given.empty() && std::string_view(given[0]) == c.name; });
  std::vector<std::string> words;
  bool is_value = false;
  for (std::size_t index = 0; index < given.size(); ++index) {
    const bool may_be_flag = command != commands.end() && !std::exchange(is_value, false);
    const std::string word = words.emplace_back(may_be_flag ? in_full(given[index], *command) : given[index]);
    if (!may_be_flag) continue;
    for (const Flag& flag : command->flags) {
      if (std::ranges::count(split_list(flag.names), word) == 0) continue;
      is_value = flag.value_name != nullptr && !flag.is_value;
      if (!flag.is_value) continue;
      if (index + 1 == given.size() || given[index + 1][0] == '-' || !flag.is_value(given[index + 1]))
        words.emplace_back();
    }
  }
  return {words.rbegin(), words.rend()};
}

void take_leftovers(const CLI::App& app, const Command* command) {
  for (const std::string& word : app.remaining(true)) {
    if (word.starts_with('-') && word != "-") throw UsageError("unknown or unsupported flag " + word);
    if (command == nullptr) throw UsageError("unknown command '" + word + "'");
    if (!command->take_argument)
      throw UsageError("unexpected argument '" + word + "'; name a profile with -i");
    command->take_argument(word);
  }
}

// As in perf, a later flag overrides an earlier one, even one of another name.
void apply_in_order(const CLI::App& app, std::map<const CLI::Option*, Registered>& flags) {
  for (const CLI::Option* option : app.parse_order()) {
    auto& [flag, uses] = flags.at(option);
    try {
      flag->apply(option->results().at(uses++));
    } catch (const UsageError& error) {
      throw UsageError(option->get_name() + ": " + error.what());
    }
  }
}

void take_program(const Command& command, std::span<const char* const> words) {
  if (command.program == nullptr) throw UsageError("unexpected '--'; name a profile with -i");
  if (words.empty()) throw UsageError("name a program to run after --");
  command.program->assign(words.begin(), words.end());
}

}  // namespace

const Command* parse_command_line(int argc, const char* const* argv, std::span<const Command> commands) {
  CLI::App app("Histograms, call trees and hot streams from profiles.", "perfhist");
  app.set_version_flag("--version", "perfhist " PERFHIST_VERSION);
  const CLI::Option* man = app.add_flag("--man")->description("Print the manual page");
  app.allow_extras()->require_subcommand(0, 1)->footer(kExamples);
  app.get_formatter()->column_width(34);
  std::map<const CLI::Option*, Registered> flags;
  for (const Command& command : commands) {
    CLI::App* subcommand = app.add_subcommand(command.name, command.summary)->footer(command.examples);
    for (const Flag& flag : command.flags) flags[add_flag(*subcommand, flag)] = {&flag};
  }

  const char* const* const end = argv + argc;
  const char* const* const dashes = std::find(argv, end, std::string_view("--"));
  try {
    app.parse(words_to_parse({std::min(argv + 1, dashes), dashes}, commands));
  } catch (const CLI::CallForVersion& version) {
    write_to_stdout(fmt::format("{}\n", version.what()));
    return nullptr;
  } catch (const CLI::CallForHelp&) {
    write_to_stdout(app.help());
    return nullptr;
  } catch (const CLI::ParseError& error) {
    throw UsageError(error.what());
  }

  if (man->count() > 0) {
    write_to_stdout(man_page(commands));
    return nullptr;
  }
  std::vector<std::string_view> names;
  for (const Command& command : commands) {
    if (app.got_subcommand(command.name)) {
      take_leftovers(app, &command);
      apply_in_order(*app.get_subcommand(command.name), flags);
      if (dashes != end) take_program(command, {dashes + 1, end});
      return &command;
    }
    names.emplace_back(command.name);
  }
  take_leftovers(app, nullptr);
  throw UsageError(fmt::format("name a command: {}", fmt::join(names, ", ")));
}

}  // namespace cli
