#include "live/refresh_source.hpp"

namespace cli {
namespace {

class ReplaySource : public RefreshSource {
 public:
  explicit ReplaySource(ph_replay* owned) : replay_(owned) {}

  void add(bool /*last*/) override {
    const int code = ph_replay__next(replay_.get(), &nr_left_);
    if (code == PH_ERR_TRUNCATED) {
      truncation_ = ph_last_error();
    } else {
      check(code);
    }
  }
  bool ended() const override { return nr_left_ == 0 || truncation_; }
  std::optional<std::string> truncation() const override { return truncation_; }

 private:
  std::unique_ptr<ph_replay, Deleter<ph_replay__delete>> replay_;
  std::uint64_t nr_left_ = 1;
  std::optional<std::string> truncation_;
};

}  // namespace

std::unique_ptr<RefreshSource> replay_source(Evlist& evlist, const std::string& path, std::uint64_t window,
                                             const ReadOpts& how) {
  ph_replay* replay = nullptr;
  how.check_read(ph_replay__new(evlist.handle(), path.c_str(), window, &how.opts, &replay));
  return std::make_unique<ReplaySource>(replay);
}

}  // namespace cli
