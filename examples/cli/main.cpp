#include <csignal>
#include <new>

#include "base/console.hpp"
#include "base/errors.hpp"
#include "commands/commands.hpp"
#include "flags/command.hpp"

int main(int argc, char** argv) {
  // A closed pipe then shows as EPIPE, so the command can still report problems with the input.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGCHLD, SIG_DFL);  // If the parent left it ignored, no child's status could be read.
  try {
    const cli::Command commands[] = {
        cli::run_command(),      cli::summary_command(),  cli::report_command(),   cli::streams_command(),
        cli::annotate_command(), cli::timeline_command(), cli::requests_command(), cli::top_command(),
        cli::diff_command(),     cli::compare_command(),  cli::export_command(),
    };
    const cli::Command* command = cli::parse_command_line(argc, argv, commands);
    return command != nullptr ? command->run() : cli::kDone;
  } catch (const cli::OutputClosed&) {
    return cli::kDone;
  } catch (const cli::UsageError& error) {
    cli::tell_user(std::string(error.what()) + " (see --help)");
    return cli::kWrongUsage;
  } catch (const std::bad_alloc&) {
    cli::tell_user("out of memory");
  } catch (const std::exception& error) {
    cli::tell_user(error.what());
  }
  return cli::kFailed;
}
