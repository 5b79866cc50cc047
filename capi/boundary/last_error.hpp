#pragma once
#include <array>
#include <mutex>

#include "guard.hpp"

namespace PERFHIST_NAMESPACE::capi {

/// A handle's copy of its last failure, for a host that asks from another thread. It has a lock of its own,
/// as calls that only read a handle can fail too.
class LastError {
 public:
  /// Takes this thread's error text, and returns `code`.
  int keep(int code) const noexcept;
  int copy_to(char* text, std::size_t size) const noexcept;

 private:
  mutable std::mutex mutex_;
  mutable int code_ = PH_OK;
  mutable std::array<char, PH_ERROR_SIZE> text_{};
};

/// Runs the body of an entry point whose failure `handle` is to keep too. That may be NULL.
template <typename Handle, typename Body>
int guard(const Handle* handle, const Body& body) noexcept {
  const int code = guard(body);
  return code == PH_OK || handle == nullptr ? code : handle->last_error.keep(code);
}

}  // namespace PERFHIST_NAMESPACE::capi
