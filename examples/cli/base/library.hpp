// The command uses the library's names as its own, and turns its failures into exceptions.
#pragma once
#include <perfhist/status.hpp>
#include <stdexcept>
#include <string>
#include <utility>

#include "base/errors.hpp"

namespace cli {

using namespace perfhist;

/// A failure's message, fit for a terminal: a long path or name is cut in the middle, as the cause comes
/// last.
inline std::string message_of(const Status& status) {
  constexpr std::size_t kLongest = 1023, kHalf = 510;
  const std::string& whole = status.message();
  return whole.size() <= kLongest ? whole
                                  : whole.substr(0, kHalf) + "..." + whole.substr(whole.size() - kHalf);
}

inline void check(const Status& status) {
  if (!status.ok()) throw std::runtime_error(message_of(status));
}

template <class T>
T take(Result<T> result) {
  check(result.status());
  return *std::move(result);
}

/// For a result that depends on the command line alone.
template <class T>
T take_usage(Result<T> result) {
  if (!result.ok()) throw UsageError(message_of(result.status()));
  return *std::move(result);
}

}  // namespace cli
