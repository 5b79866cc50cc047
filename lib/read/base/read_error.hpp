#pragma once
#include <cstdint>
#include <string>
#include <utility>

#include "perfhist/status.hpp"

namespace PERFHIST_NAMESPACE::read {

/// Unwinds a reader to its entry point, which names the file and returns the status.
struct ReadError {
  Status status;
};

[[noreturn, gnu::cold, gnu::noinline]] inline void fail(ErrorCode code, std::string_view message) {
  throw ReadError{{code, std::string(message)}};
}

inline void check(Status status) {
  if (!status.ok()) [[unlikely]] {
    throw ReadError{std::move(status)};
  }
}

template <typename T>
T take(Result<T> result) {
  check(result.status());
  return *std::move(result);
}

/// The error with its place, such as "line 3", in front.
inline ReadError located(const std::string& place, const ReadError& error) {
  return {{error.status.code(), place + ": " + error.status.message()}};
}

inline std::string at_byte(std::uint64_t offset) { return "at byte " + std::to_string(offset); }

}  // namespace PERFHIST_NAMESPACE::read
