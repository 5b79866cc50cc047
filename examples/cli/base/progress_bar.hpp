#pragma once
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <cstdio>

namespace cli {

/// A progress bar on standard error, shown once the work has taken a second. The destructor
/// erases the bar.
class ProgressBar {
 public:
  ProgressBar() = default;
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar() {
    if (drawn_) std::fputs("\r\033[K", stderr);
  }

  static bool can_show() { return isatty(STDERR_FILENO) != 0; }
  void update(std::uint64_t done, std::uint64_t total) noexcept { draw_if_due(done, total); }

 private:
  using Clock = std::chrono::steady_clock;
  static constexpr char kFullBar[] = "==============================";

  void draw_if_due(std::uint64_t done, std::uint64_t total) {
    if (Clock::now() < due_) return;
    due_ = Clock::now() + std::chrono::milliseconds(100);
    drawn_ = true;
    if (total == 0) {
      std::fputs("\rReading...", stderr);
      return;
    }
    const double share = std::min(1.0, static_cast<double>(done) / static_cast<double>(total));
    const int width = sizeof kFullBar - 1;
    std::fprintf(stderr, "\rReading [%-*.*s] %3.0f%%", width, static_cast<int>(share * width), kFullBar,
                 share * 100);
  }

  Clock::time_point due_ = Clock::now() + std::chrono::seconds(1);
  bool drawn_ = false;
};

}  // namespace cli
