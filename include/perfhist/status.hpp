#pragma once
#include <cassert>
#include <optional>
#include <string>
#include <utility>

#include "perfhist/namespace.hpp"

namespace PERFHIST_NAMESPACE {

/// The values are those of the C ABI's `PH_ERR_*`.
enum class ErrorCode : int {
  ok = 0,
  invalid = -1,      ///< An argument makes no sense.
  no_memory = -2,    ///< Only through the C ABI: in C++, `std::bad_alloc` passes.
  unsupported = -3,  ///< Well-formed, but not something this build can do.
  io = -4,           ///< The system refused to open, read or write.
  format = -5,       ///< The input is foreign or damaged.
  truncated = -6,    ///< The input ends early. What was whole is kept.
  limit = -7,        ///< The input is past a documented limit.
  overflow = -8,     ///< A total would pass 63 bits.
  not_kept = -9,     ///< The evlist's options dropped, or the profile lacks, what was asked for.
  canceled = -10,    ///< A callback said stop.
  internal = -11,
};

/// Success, or a code with a message that names the cause.
class [[nodiscard]] Status {
 public:
  Status() = default;
  [[gnu::cold]] Status(ErrorCode code, std::string message) : code_(code), message_(std::move(message)) {}

  bool ok() const { return code_ == ErrorCode::ok; }
  ErrorCode code() const { return code_; }
  const std::string& message() const { return message_; }

 private:
  ErrorCode code_ = ErrorCode::ok;
  std::string message_;
};

/// A value, or the failure that prevented it.
template <typename T>
class [[nodiscard]] Result {
 public:
  Result(T value) : value_(std::move(value)) {}
  Result(Status failure) : status_(std::move(failure)) { assert(!status_.ok()); }

  bool ok() const { return status_.ok(); }
  const Status& status() const { return status_; }

  /// These assert `ok()`.
  T& operator*() & { return *operator->(); }
  const T& operator*() const& { return *operator->(); }
  T operator*() && { return std::move(*operator->()); }
  T* operator->() {
    assert(ok() && "a failed Result has no value; check ok() first");
    return &*value_;
  }
  const T* operator->() const {
    assert(ok() && "a failed Result has no value; check ok() first");
    return &*value_;
  }

 private:
  Status status_;
  std::optional<T> value_;
};

}  // namespace PERFHIST_NAMESPACE

/// Leaves the function if `expression`, a Status, is a failure.
#define PERFHIST_TRY(expression)                                                              \
  do {                                                                                        \
    if (::perfhist::Status try_status_ = (expression); !try_status_.ok()) return try_status_; \
  } while (false)
