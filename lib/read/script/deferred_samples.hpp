// With --no-merge-callchains, a sample's chain ends in a cookie, and its user frames come later with that
// cookie.
#pragma once
#include <map>
#include <span>
#include <string>
#include <vector>

#include "read/base/destination.hpp"

namespace PERFHIST_NAMESPACE::read::script {

class DeferredSamples {
 public:
  explicit DeferredSamples(Destination& destination) : destination_(destination) {}

  /// The sample has only its kernel frames. It copies them, and the command's name.
  void hold(Evsel& evsel, const Sample& sample, std::uint64_t cookie) {
    if (nr_frames_ > kMostFrames) release_all();
    nr_frames_ += sample.internal.chain.size() + kFramesLikeSample;
    ++nr_deferred_;
    held_[{sample.context.tid, cookie}].push_back(
        {&evsel,
         sample,
         std::string(sample.context.comm),
         {sample.internal.chain.begin(), sample.internal.chain.end()}});
  }

  void join(std::int32_t tid, std::uint64_t cookie, std::span<const LocationId> user_frames) {
    if (auto found = held_.extract({tid, cookie})) add(found.mapped(), user_frames);
  }

  /// Those whose frames never came keep their kernel frames.
  void finish() {
    release_all();
    if (nr_unjoined_ != 0) destination_.warn(WarningKind::no_deferred_frames, nr_unjoined_, nr_deferred_);
  }

 private:
  /// A thread may never return from the kernel.
  static constexpr std::size_t kMostFrames = std::size_t{1} << 22, kFramesLikeSample = 64;

  struct Held {
    Evsel* evsel;
    Sample sample;
    std::string comm;
    std::vector<LocationId> chain;
  };

  void add(std::vector<Held>& samples, std::span<const LocationId> user_frames) {
    for (auto& [evsel, sample, comm, own] : samples) {
      nr_frames_ -= std::min(nr_frames_, own.size() + kFramesLikeSample);
      std::vector<LocationId> chain = std::move(own);
      chain.insert(chain.end(), user_frames.begin(), user_frames.end());
      sample.context.comm = comm;
      sample.internal.chain = chain;
      destination_.add(*evsel, sample);
    }
  }

  void release_all() {
    for (auto& [key, samples] : std::exchange(held_, {})) {
      nr_unjoined_ += samples.size();
      add(samples, {});
    }
  }

  Destination& destination_;
  std::map<std::pair<std::int32_t, std::uint64_t>, std::vector<Held>> held_;  // By thread and cookie.
  std::size_t nr_frames_ = 0;
  std::uint64_t nr_deferred_ = 0, nr_unjoined_ = 0;
};

}  // namespace PERFHIST_NAMESPACE::read::script
