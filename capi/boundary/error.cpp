#include <algorithm>
#include <array>

#include "last_error.hpp"

namespace PERFHIST_NAMESPACE::capi {
namespace {

thread_local std::array<char, PH_ERROR_SIZE> last_error{};

}  // namespace

int fail(int code, std::string_view message) noexcept {
  // A long path or name is cut in the middle, as the cause comes last.
  constexpr std::string_view kGap = "...";
  constexpr std::size_t kHalf = (sizeof last_error - 1 - kGap.size()) / 2;
  char* end = last_error.data();
  if (message.size() >= last_error.size()) {
    end = std::copy(kGap.begin(), kGap.end(), std::copy_n(message.begin(), kHalf, end));
    message = message.substr(message.size() - kHalf);
  }
  *std::copy(message.begin(), message.end(), end) = '\0';
  return code;
}

int LastError::keep(int code) const noexcept {
  const std::lock_guard lock(mutex_);
  text_ = last_error;
  return code_ = code;
}

int LastError::copy_to(char* text, std::size_t size) const noexcept {
  const std::lock_guard lock(mutex_);
  if (text != nullptr && size != 0) text[std::string_view(text_.data()).copy(text, size - 1)] = '\0';
  return code_;
}

void refuse(ErrorCode code, std::string message) { throw Refusal{{code, std::move(message)}}; }

void refuse_null(const char* name) { refuse(ErrorCode::invalid, std::string(name) + " is NULL"); }

void refuse_index(const char* name, std::size_t index, std::size_t size) {
  refuse(ErrorCode::invalid, std::string(name) + " " + std::to_string(index) +
                                 " is out of range: there are " + std::to_string(size));
}

}  // namespace PERFHIST_NAMESPACE::capi

const char* ph_strerror(int code) {
  switch (code) {
    case PH_OK: return "success";
    case PH_ERR_INVALID: return "invalid argument";
    case PH_ERR_NOMEM: return "out of memory";
    case PH_ERR_UNSUPPORTED: return "not supported";
    case PH_ERR_IO: return "input or output error";
    case PH_ERR_FORMAT: return "foreign or damaged input";
    case PH_ERR_TRUNCATED: return "truncated input";
    case PH_ERR_LIMIT: return "past a limit";
    case PH_ERR_OVERFLOW: return "a total overflows";
    case PH_ERR_NOT_KEPT: return "not kept or not recorded";
    case PH_ERR_CANCELED: return "canceled by a callback";
    case PH_ERR_INTERNAL: return "internal error";
    default: return "unknown error";
  }
}

const char* ph_last_error(void) { return perfhist::capi::last_error.data(); }

const char* ph_version(void) { return PERFHIST_VERSION; }
