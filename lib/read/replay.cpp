// A replay reads the whole profile at once, and then releases its samples one window of time after another.
#include "read/base/format.hpp"

namespace PERFHIST_NAMESPACE {
namespace {

class WindowedReplay : public Replay {
 public:
  WindowedReplay(Evlist& evlist, std::uint64_t window) : samples_(evlist), window_(window) {}

  Status load(const std::string& path, const ReadOptions& options) {
    read::Destination destination(samples_, options, path);
    flaw_ = read::read_path(path, destination);
    if (!flaw_.ok() && (flaw_.code() != ErrorCode::truncated || samples_.empty())) return flaw_;
    samples_.settle();
    if (samples_.empty()) return {};
    first_time_ = samples_.first_time();
    last_window_ = window_of(samples_.last_time());
    return {};
  }

  std::uint64_t nr_windows_left() const override { return last_window_ + 1 - next_window_; }

  Status next() override {
    if (next_window_ > last_window_) return {ErrorCode::invalid, "the replay has no window left"};
    PERFHIST_TRY(samples_.release_while([&](std::uint64_t time) { return window_of(time) == next_window_; }));
    return next_window_++ == last_window_ ? flaw_ : Status();
  }

 private:
  std::uint64_t window_of(std::uint64_t time) const { return (time - first_time_) / window_; }

  read::HeldSamples samples_;
  Status flaw_;
  std::uint64_t window_;
  std::uint64_t first_time_ = 0;
  std::uint64_t next_window_ = 0;
  std::uint64_t last_window_ = 0;
};

}  // namespace

Result<std::unique_ptr<Replay>> create_replay(Evlist& evlist, const std::string& path, std::uint64_t window,
                                              const ReadOptions& options) {
  if (window == 0) return Status{ErrorCode::invalid, "a replay's window must be longer than 0"};
  auto replay = std::make_unique<WindowedReplay>(evlist, window);
  PERFHIST_TRY(replay->load(path, options));
  return std::unique_ptr<Replay>(std::move(replay));
}

}  // namespace PERFHIST_NAMESPACE
