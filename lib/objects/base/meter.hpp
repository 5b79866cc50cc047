#pragma once
#include <atomic>
#include <cstddef>
#include <memory>
#include <string>
#include <utility>

#include "perfhist/status.hpp"

namespace PERFHIST_NAMESPACE::objects {

/// The memory that one cache's tables hold. It is shared, because a merge lets a table outlive its cache.
struct Meter {
  explicit Meter(std::size_t most) : max_bytes(most) {}

  const std::size_t max_bytes;  ///< 0 for no cap.
  std::atomic<std::size_t> bytes = 0;
};

/// One table's part of a meter.
class Charge {
 public:
  explicit Charge(std::shared_ptr<Meter> meter) : meter_(std::move(meter)) {}
  Charge(const Charge&) = delete;
  Charge& operator=(const Charge&) = delete;
  ~Charge() { set(0); }

  /// Whatever the cap.
  void set(std::size_t bytes) { meter_->bytes += bytes - std::exchange(bytes_, bytes); }

  /// Changes nothing if the cap would be passed. `path` is for the message.
  Status raise_to(std::size_t bytes, const std::string& path) {
    for (std::size_t all = meter_->bytes;
         meter_->max_bytes == 0 || all + bytes - bytes_ <= meter_->max_bytes;) {
      if (!meter_->bytes.compare_exchange_weak(all, all + bytes - bytes_)) continue;
      bytes_ = bytes;
      return {};
    }
    return {ErrorCode::limit, path + ": it would pass the cap on symbol memory; raise max_symbol_bytes"};
  }

 private:
  std::shared_ptr<Meter> meter_;
  std::size_t bytes_ = 0;
};

}  // namespace PERFHIST_NAMESPACE::objects
