#pragma once
#include <cstdint>
#include <unordered_map>
#include <utility>

#include "perfhist/detail/store/maps.hpp"
#include "perfhist/sample.hpp"

namespace PERFHIST_NAMESPACE::detail {

/// The mappings that a host has given: each process's, and the kernel's.
class MachineMaps {
 public:
  void add(const Mapping& mapping, const SharedDso& dso) {
    (mapping.mode == Mode::kernel ? kernel_ : by_pid_[mapping.pid]).insert(map_of(mapping, dso));
  }

  bool has_kernel() const { return kernel_.version() != 0; }

  void remove(std::int32_t pid) {
    by_pid_.erase(pid);
    last_ = nullptr;
  }

  /// The maps that a sample's addresses refer to: the process's, or null, and the kernel's.
  std::pair<const Maps*, const Maps*> of(const Sample& sample, std::int32_t pid) {
    return {sample.internal.maps != nullptr ? sample.internal.maps : of_process(pid),
            sample.internal.kernel_maps != nullptr ? sample.internal.kernel_maps : &kernel_};
  }

 private:
  const Maps* of_process(std::int32_t pid) {
    if (last_ != nullptr && last_->first == pid) return &last_->second;
    const auto found = by_pid_.find(pid);
    return found != by_pid_.end() ? &(last_ = &*found)->second : nullptr;
  }

  std::unordered_map<std::int32_t, Maps> by_pid_;
  const std::pair<const std::int32_t, Maps>* last_ = nullptr;  // Samples come in runs of one process.
  Maps kernel_;
};

}  // namespace PERFHIST_NAMESPACE::detail
