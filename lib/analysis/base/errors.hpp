// Analysis and reports throw their failures, and the public entry points turn them back into a Status.
#pragma once
#include <stdexcept>
#include <string>
#include <type_traits>
#include <utility>

#include "perfhist/status.hpp"

namespace PERFHIST_NAMESPACE::analysis {

struct Failure : std::runtime_error {
  Failure(ErrorCode error_code, const std::string& message) : std::runtime_error(message), code(error_code) {}

  ErrorCode code;
};

/// The options are wrong, whatever the profile holds.
struct UsageError : Failure {
  explicit UsageError(const std::string& message) : Failure(ErrorCode::invalid, message) {}
};

inline void must(const Status& status) {
  if (!status.ok()) throw Failure(status.code(), status.message());
}

template <class T>
T must(Result<T> result) {
  must(result.status());
  return *std::move(result);
}

/// Runs the body of a public function. Returns a Status if `body` returns nothing, and otherwise a Result.
template <class Body, class T = std::invoke_result_t<const Body&>>
std::conditional_t<std::is_void_v<T>, Status, Result<T>> attempt(const Body& body) {
  try {
    if constexpr (std::is_void_v<T>) {
      body();
      return {};
    } else {
      return body();
    }
  } catch (const Failure& failure) {
    return Status(failure.code, failure.what());
  }
}

}  // namespace PERFHIST_NAMESPACE::analysis
