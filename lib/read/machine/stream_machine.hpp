#pragma once
#include <cstdint>
#include <map>
#include <tuple>

#include "read/machine/machine.hpp"

namespace PERFHIST_NAMESPACE::read::perf {

/// Keeps only the present, so samples must come in time order among the changes. It forgets threads that have
/// exited, and holds the files of processes that may still be running.
class StreamMachine final : public Machine {
 public:
  explicit StreamMachine(Destination& destination)
      : Machine(destination), live_(destination.is_live() ? destination.objects() : nullptr) {}

  /// Whether `capture_ahead` has a use for records of this type.
  bool captures(std::uint32_t type) const {
    return live_ != nullptr && (type == PERF_RECORD_MMAP || type == PERF_RECORD_MMAP2);
  }
  /// Holds the file of a mapping now, though its record must wait for its turn. `time` is the record's, and
  /// `newest` the latest in the stream so far.
  void capture_ahead(const Record& record, std::uint64_t time, std::uint64_t newest);

  /// Records were lost, so from now on a thread may have ended with no EXIT record.
  void note_loss() { has_lost_ = true; }
  /// Looks for such threads, now and then. `time` is the latest in the stream so far.
  void forget_lost_exits(std::uint64_t time);

 private:
  static constexpr std::size_t kMostThreads = 32768;

  struct Captured {
    SharedDso dso;
    MappingUse use;
  };

  Moment span_start(Moment /*time*/) const override { return {}; }
  SharedDso identify(const Mapping& mapping, Mapped mapped, const Record& record) override;
  void apply_exit(const Record& record, Moment time) override;

  /// Whether it is code of a process of this machine.
  bool is_captured(const Mapping& mapping);
  EpochTime written_by(std::uint64_t time, std::uint64_t newest);
  SharedDso capture(const Mapping& mapping, const MappingUse& use);
  bool is_of_this_host();
  void sweep(std::uint64_t time);
  bool is_sweep_due(std::uint64_t time) const;

  ObjectSource* live_;                                // Null unless the processes may still be running.
  std::map<std::uint64_t, Captured> captured_ahead_;  // By the record's serial.
  // The serial of the latest of those for each pid, start and inode.
  std::map<std::tuple<std::int32_t, std::uint64_t, std::uint64_t>, std::uint64_t> latest_ahead_;
  std::uint64_t nr_sweeps_ = 0, time_of_sweep_ = 0;
  std::size_t exits_since_sweep_ = 0;
  bool has_lost_ = false;
  std::uint64_t time_of_look_ = 0, our_time_of_look_ = 0;  // The last look for lost exits, on both clocks.
  std::size_t crowd_ = kMostThreads;                       // More threads than this bring on the next one.
};

}  // namespace PERFHIST_NAMESPACE::read::perf
