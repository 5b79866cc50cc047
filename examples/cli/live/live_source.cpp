#include <fmt/core.h>
#include <poll.h>
#include <sys/syscall.h>

#include <algorithm>
#include <chrono>
#include <perfhist/proc.hpp>

#include "live/proc.hpp"
#include "live/refresh_source.hpp"
#include "live/sampler.hpp"
#include "live/ticker.hpp"
#include "live/workload.hpp"

namespace cli::live {
namespace {

using Clock = std::chrono::steady_clock;
using std::chrono::milliseconds;

/// Returns a descriptor that becomes readable when the process has exited.
Descriptor watch_exit(int pid) {
  Descriptor process(syscall(SYS_pidfd_open, pid, 0));
  if (process) return process;
  const int cause = errno;
  if (cause == EINVAL || cause == ENOENT) {
    throw std::runtime_error(fmt::format("{} is not a process; for a thread, use -p PID with --tid", pid));
  }
  fail(cause, fmt::format("cannot sample process {}", pid));
}

class LiveSource : public RefreshSource {
 public:
  LiveSource(Evlist& evlist, const LiveSettings& options, std::chrono::nanoseconds delay)
      : reader_(take(create_reader(evlist))),
        sampler_(options),
        wanted_frequency_(options.frequency),
        delay_(delay) {
    stream_.begin(sampler_.attr());
    if (!sampler_.attr().exclude_kernel) kernel_.emplace().begin(stream_, sampler_.follow_kernel_symbols());
    start_sampling(options);
    for (const Descriptor& target : targets_) watched_.push_back({target.get(), POLLIN, 0});
    for (const int buffer : sampler_.buffer_descriptors()) watched_.push_back({buffer, POLLIN, 0});
    feed(stream_.take_mappings());
    feed(stream_.take_bytes());
    // The kernel's buffers would fill up while a display is busy.
    drainer_.emplace(mutex_, milliseconds(options.stack_size != 0 ? 4 : 20),
                     [this] { sampler_.drain(stream_); });
  }

  bool wait() override {
    // The delay starts after the previous refresh is shown, so that a slow display still pauses between
    // refreshes.
    if (!due_) due_ = Clock::now() + delay_;
    const auto left = std::chrono::ceil<milliseconds>(*due_ - Clock::now());
    const auto timeout = std::clamp(left, milliseconds(0), milliseconds(50));
    if (poll(watched_.data(), watched_.size(), static_cast<int>(timeout.count())) > 0) note_exits();
    std::unique_lock lock(mutex_);
    drain();
    const std::string mappings = stream_.take_mappings();
    lock.unlock();
    feed(mappings);
    if (workload_) workload_->reap();
    return targets_exited() || Clock::now() >= *due_;
  }

  void add(bool last) override {
    ended_ = last || targets_exited();
    std::unique_lock lock(mutex_);
    // The reader holds each round's records back until the next round, in case another CPU has older ones.
    // Draining twice releases the first round.
    for (int round = 0; round < 2; ++round) {
      drain();
      stream_.finish_round();
    }
    if (ended_) stream_.finish_round();
    const std::string mappings = stream_.take_mappings(), bytes = stream_.take_bytes();
    lock.unlock();
    feed(mappings);
    feed(bytes);
    due_.reset();
  }

  bool ended() const override { return ended_; }
  std::optional<std::string> command_failure() const override {
    return workload_ ? workload_->failure() : std::nullopt;
  }
  Losses losses() const override {
    const std::scoped_lock lock(mutex_);
    return stream_.losses();
  }

  std::vector<std::string> warnings() const override {
    std::vector<std::string> warnings;
    if (sampler_.attr().exclude_kernel) {
      warnings.push_back(fmt::format("only user code is sampled, as perf_event_paranoid is {}",
                                     kernel_setting("perf_event_paranoid")));
    }
    if (const std::uint64_t frequency = sampler_.attr().sample_freq; frequency < wanted_frequency_) {
      warnings.push_back(fmt::format("sampling at {} Hz, which is perf_event_max_sample_rate", frequency));
    }
    return warnings;
  }

 private:
  // /proc is read after sampling has started, so that a mapping made in between is not missed.
  void start_sampling(const LiveSettings& options) {
    if (!options.command.empty()) {
      const Streams streams = options.keeps_off_terminal ? Streams::off_terminal : Streams::inherited;
      targets_.push_back(watch_exit(workload_.emplace(options.command, streams).pid()));
      if (!options.all_cpus) sampler_.follow_from_exec(workload_->pid());
    }
    for (const int pid : options.pids) {
      targets_.push_back(watch_exit(pid));
      sampler_.follow_process(pid);
    }
    if (options.all_cpus) sampler_.follow_all_cpus();
    for (const int pid : options.all_cpus ? perfhist::proc::processes() : options.pids)
      synthesize_process(stream_, pid);
    if (workload_) workload_->start();
  }

  // Stops polling the descriptors of exited tasks, which would wake poll() for ever. Their buffers are still
  // drained.
  void note_exits() {
    for (std::size_t index = 0; index < watched_.size(); ++index) {
      pollfd& watch = watched_[index];
      const bool is_target = index < targets_.size();
      if (is_target ? watch.revents == 0 : (watch.revents & ~POLLIN) == 0) continue;
      watch.fd = -1;
      if (is_target) ++nr_exited_;
    }
  }

  void drain() {
    sampler_.drain(stream_);
    if (kernel_) kernel_->update(stream_);
  }

  bool targets_exited() const { return !targets_.empty() && nr_exited_ == targets_.size(); }

  void feed(std::string_view bytes) { check(reader_->feed(bytes)); }

  std::unique_ptr<Reader> reader_;
  std::optional<Workload> workload_;
  Sampler sampler_;
  RecordStream stream_;
  std::optional<KernelRecords> kernel_;  ///< None if only user code is sampled.
  std::vector<Descriptor> targets_;
  std::vector<pollfd> watched_;  ///< The targets, then the buffers.
  std::size_t nr_exited_ = 0;
  std::uint32_t wanted_frequency_;
  std::chrono::nanoseconds delay_;
  std::optional<Clock::time_point> due_;
  bool ended_ = false;
  mutable std::mutex mutex_;  ///< Guards the stream and the sampler's buffers.
  std::optional<Ticker> drainer_;
};

}  // namespace
}  // namespace cli::live

std::unique_ptr<cli::RefreshSource> cli::live_source(Evlist& evlist, const LiveSettings& options,
                                                     std::uint64_t delay) {
  return std::make_unique<live::LiveSource>(evlist, options, std::chrono::nanoseconds(delay));
}
