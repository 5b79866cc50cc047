#pragma once

#include <mutex>
#include <optional>
#include <utility>

#include "perfhist/namespace.hpp"

namespace PERFHIST_NAMESPACE::objects {

/// A value that is made by whichever thread first asks for it, while the others wait. If making it throws,
/// the next to ask tries again.
template <typename T>
class Lazy {
 public:
  template <typename Make>
  T& get(const Make& make) {
    const std::lock_guard lock(mutex_);
    if (!value_) value_.emplace(make());
    return *value_;
  }

 private:
  std::mutex mutex_;
  std::optional<T> value_;
};

}  // namespace PERFHIST_NAMESPACE::objects
