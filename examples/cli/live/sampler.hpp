#pragma once
#include <map>
#include <vector>

#include "live/ring_buffer.hpp"
#include "model/top_settings.hpp"

namespace cli::live {

/// The kernel's sampling events: one for each task and CPU, with a ring buffer for each CPU.
class Sampler {
 public:
  /// Picks the best event that this machine and user have. Throws, with the remedy, if there is none.
  explicit Sampler(const LiveSettings& options);

  const perf_event_attr& attr() const { return attr_; }

  void follow_all_cpus();
  /// follow_process and follow_from_exec also follow threads and children that start later.
  void follow_process(int pid);
  void follow_from_exec(int pid);
  /// Asks for a record whenever any process loads or unloads a BPF program. False if that is not allowed.
  bool follow_kernel_symbols();

  /// Each descriptor becomes readable when its buffer needs draining.
  std::vector<int> buffer_descriptors() const;
  /// Drains every buffer once.
  void drain(RecordStream& stream);

 private:
  void choose_event();
  void follow(const perf_event_attr& attr, int tid, const std::string& target);

  perf_event_attr attr_{};
  std::vector<Descriptor> events_;
  std::map<int, RingBuffer> buffer_of_cpu_;
};

}  // namespace cli::live
