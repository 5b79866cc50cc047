#pragma once
#include <stdexcept>
#include <string>

#include "perfhist/namespace.hpp"

namespace PERFHIST_NAMESPACE::report {

/// The settings are wrong, whatever the profile holds.
struct UsageError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// The work failed, with a PH_ERR_* code.
struct Failure : std::runtime_error {
  Failure(int error_code, const std::string& message) : std::runtime_error(message), code(error_code) {}

  int code;
};

}  // namespace PERFHIST_NAMESPACE::report
