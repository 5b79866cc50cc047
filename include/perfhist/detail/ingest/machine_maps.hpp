#pragma once
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <unordered_map>
#include <utility>

#include "perfhist/detail/store/code_follower.hpp"
#include "perfhist/detail/store/code_log.hpp"
#include "perfhist/sample.hpp"

namespace PERFHIST_NAMESPACE::detail {

/// The mappings that a host has given: each process's, and the kernel's.
class MachineMaps {
 public:
  void add(const Mapping& mapping, const SharedDso& dso);
  void add_jit_memory(std::int32_t pid, std::span<const AddressRange> ranges, const SharedDso& jit);

  /// From now on, the process's samples see the code that `log` has when they are added.
  void follow(std::int32_t pid, std::unique_ptr<CodeLog> log, SymbolTest has_symbol);

  /// Has `update` change the kernel's maps, now and at each further call. Only the first `update` counts, and
  /// none does if the kernel had maps by then.
  void follow_kernel(std::function<void(Maps&)> update) {
    if (!update_kernel_ && kernel_.version() == 0) update_kernel_ = std::move(update);
    if (update_kernel_) update_kernel_(kernel_);
  }

  Maps& maps_of(std::int32_t pid) { return by_pid_[pid].maps; }
  /// If the process has one, it sees each sample before the maps are used.
  std::unique_ptr<CodeFollower>& follower_of(std::int32_t pid) { return by_pid_[pid].follower; }

  /// What has read the process's mappings from /proc, if anything.
  std::shared_ptr<void>& reader_of(std::int32_t pid) { return by_pid_[pid].reader; }

  /// Samples of this pid get the maps of the pid 0, unless it has its own.
  void set_own_pid(std::int32_t pid) { own_pid_ = pid; }

  void remove(std::int32_t pid);

  /// `image` tells apart the programs that have run under one pid. A new one ends the earlier one's mappings.
  void enter_image(std::int32_t pid, std::uint64_t image);

  /// The maps that a sample's addresses refer to: the process's, or null, and the kernel's.
  std::pair<const Maps*, const Maps*> of(const Sample& sample, std::int32_t pid) {
    return {sample.internal.maps != nullptr ? sample.internal.maps
                                            : of_process(pid, sample.addresses, sample.internal.stamps),
            sample.internal.kernel_maps != nullptr ? sample.internal.kernel_maps : &kernel_};
  }

  /// The same two apart, for a sample of a host.
  [[gnu::always_inline]] const Maps* of_process(std::int32_t pid, std::span<const std::uint64_t> addresses,
                                                const std::span<const CodeStamp>* stamps) {
    Process* const process = find(pid);
    if (process == nullptr) return nullptr;
    if (process->follower) process->follower->catch_up(addresses, stamps);
    if (process->log) [[unlikely]]
      catch_up(*process);
    return &process->maps;
  }
  const Maps& kernel() const { return kernel_; }

  /// Whether the process's maps may change with each sample.
  bool is_followed(std::int32_t pid) {
    const Process* const process = find(pid);
    return process != nullptr && (process->follower || process->log);
  }

 private:
  using Clock = std::chrono::steady_clock;

  struct Process {
    Maps maps;
    std::optional<SharedDso> jit;  // The object of its latest anonymous code.
    std::optional<std::uint64_t> image;
    std::unique_ptr<CodeFollower> follower;
    std::shared_ptr<void> reader;
    std::unique_ptr<CodeLog> log;
    SymbolTest has_symbol;
    std::size_t nr_loads = 0;  // Those of `log` that are in `maps`.
    Clock::time_point next_update;
  };

  [[gnu::always_inline]] Process* find(std::int32_t pid) {
    if (last_ == nullptr || last_->first != pid) {
      auto found = by_pid_.find(pid);
      if (found == by_pid_.end() && pid == own_pid_) found = by_pid_.find(0);
      if (found == by_pid_.end()) return nullptr;
      last_ = &*found;
    }
    return &last_->second;
  }

  static void note_jit(Process& process, const SharedDso& jit);

  /// Looking at the file takes a system call, so that is done at most once in a millisecond.
  static void catch_up(Process& process);

  std::unordered_map<std::int32_t, Process> by_pid_;
  std::pair<const std::int32_t, Process>* last_ = nullptr;  // Samples come in runs of one process.
  std::int32_t own_pid_ = 0;
  Maps kernel_;
  std::function<void(Maps&)> update_kernel_;
};

}  // namespace PERFHIST_NAMESPACE::detail

#ifndef PERFHIST_COMPILED
#include "perfhist/detail/ingest/machine_maps.ipp"
#endif
