#pragma once
#include <algorithm>
#include <cstdint>
#include <vector>

#include "perfhist/namespace.hpp"

namespace PERFHIST_NAMESPACE::detail {

/// The socket of each CPU, as far as all recordings agree.
class Topology {
 public:
  Topology() = default;
  explicit Topology(std::vector<std::int32_t> sockets) : sockets_(std::move(sockets)) {}

  /// -1 if unknown.
  std::int32_t socket_of(std::int32_t cpu) const {
    return cpu >= 0 && static_cast<std::size_t>(cpu) < sockets_.size()
               ? sockets_[static_cast<std::size_t>(cpu)]
               : -1;
  }

  void include(const Topology& other) {
    const std::size_t shared = std::min(sockets_.size(), other.sockets_.size());
    sockets_.insert(sockets_.end(), other.sockets_.begin() + static_cast<std::ptrdiff_t>(shared),
                    other.sockets_.end());
    for (std::size_t cpu = 0; cpu < shared; ++cpu) {
      if (sockets_[cpu] != other.sockets_[cpu]) sockets_[cpu] = -1;
    }
  }

 private:
  std::vector<std::int32_t> sockets_;
};

}  // namespace PERFHIST_NAMESPACE::detail
