#pragma once
#include <cstdint>
#include <string>
#include <vector>

#include "model/settings.hpp"

namespace cli {

/// What live capture samples, and how.
struct LiveSettings {
  std::vector<int> pids;
  std::vector<std::string> command;  ///< A program to launch. Ending either it or the source ends the other.
  bool all_cpus = false;
  bool callchains = false;
  std::uint32_t stack_size =
      0;  ///< If not 0, so many bytes of each user stack are copied, and unwound by DWARF.
  bool keeps_off_terminal = false;  ///< The command then has /dev/null in place of the terminal.
  std::uint32_t frequency = 4000;
};

/// What `top` is asked for.
struct TopSettings : Settings {
  LiveSettings live;
  std::uint64_t delay = 2'000'000'000;  ///< Nanoseconds.
  std::uint32_t max_refreshes = 0;      ///< 0 for no limit.
  bool zero = false;
  bool tui = false;
  bool replays = false;  ///< The samples come from the file `input.path`, not from live capture.
};

}  // namespace cli
