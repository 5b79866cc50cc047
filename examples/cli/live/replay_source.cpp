#include "live/refresh_source.hpp"

namespace cli {
namespace {

class ReplaySource : public RefreshSource {
 public:
  explicit ReplaySource(std::unique_ptr<Replay> replay) : replay_(std::move(replay)) {}

  void add(bool /*last*/) override {
    const Status status = replay_->next();
    is_at_end_ = replay_->nr_windows_left() == 0;
    if (status.code() == ErrorCode::truncated) {
      truncation_ = message_of(status);
    } else {
      check(status);
    }
  }
  bool ended() const override { return is_at_end_ || truncation_; }
  std::optional<std::string> truncation() const override { return truncation_; }

 private:
  std::unique_ptr<Replay> replay_;
  bool is_at_end_ = false;  // Even a profile with no samples has one refresh.
  std::optional<std::string> truncation_;
};

}  // namespace

std::unique_ptr<RefreshSource> replay_source(Evlist& evlist, const InputSettings& input,
                                             std::uint64_t window) {
  Result<std::unique_ptr<Replay>> replay = create_replay(evlist, input.path, window, input.read);
  input.check_read(replay.status());
  return std::make_unique<ReplaySource>(*std::move(replay));
}

}  // namespace cli
