#pragma once
#include <map>
#include <vector>

#include "ring_buffer.hpp"

namespace cli::live {

/// The kernel's sampling events: one for each task and CPU, with a ring buffer for each CPU.
class Sampler {
 public:
  /// Picks the best event that this machine and user have. Throws, with the remedy, if there is none.
  explicit Sampler(const LiveOptions& options);

  const perf_event_attr& attr() const { return attr_; }

  void follow_all_cpus();
  /// These two also follow the threads and children that are yet to start.
  void follow_process(int pid);
  void follow_from_exec(int pid);

  /// Each becomes readable when its buffer fills.
  std::vector<int> buffer_descriptors() const;
  /// One round over the buffers.
  void drain(RecordStream& stream);

 private:
  void choose_event();
  void follow(const perf_event_attr& attr, int tid, const std::string& target);

  perf_event_attr attr_{};
  std::vector<Descriptor> events_;
  std::map<int, RingBuffer> buffer_of_cpu_;
};

}  // namespace cli::live
