#pragma once
// The boundary: every failure becomes a code and this thread's error text.
#include <exception>
#include <new>
#include <string>
#include <string_view>
#include <utility>

#include "perfhist/perfhist.h"
#include "perfhist/status.hpp"

namespace PERFHIST_NAMESPACE::capi {

/// Sets the text for ph_last_error() without allocating, and returns `code`.
int fail(int code, std::string_view message) noexcept;

/// Carries a failure to `guard`, so that conversions can simply return their value.
struct Refusal {
  Status status;
};

[[noreturn]] void refuse(ErrorCode code, std::string message);
[[noreturn]] void refuse_null(const char* name);
[[noreturn]] void refuse_index(const char* name, std::size_t index, std::size_t size);

inline void check(Status status) {
  if (!status.ok()) throw Refusal{std::move(status)};
}

template <typename T>
T take(Result<T> result) {
  check(result.status());
  return *std::move(result);
}

/// What a required argument points to.
template <typename T>
T& required(T* pointer, const char* name) {
  if (pointer == nullptr) refuse_null(name);
  return *pointer;
}

/// The place for a new handle, which is NULL until all has gone well.
template <typename T>
T*& cleared(T** out, const char* name) {
  return required(out, name) = nullptr;
}

inline std::uint32_t in_range(std::uint32_t index, std::size_t size, const char* name) {
  if (index >= size) refuse_index(name, index, size);
  return index;
}

/// Runs the body of an entry point.
template <typename Body>
int guard(const Body& body) noexcept {
  try {
    body();
    return PH_OK;
  } catch (const Refusal& refusal) {
    return fail(static_cast<int>(refusal.status.code()), refusal.status.message());
  } catch (const std::bad_alloc&) {
    return fail(PH_ERR_NOMEM, "out of memory");
  } catch (const std::exception& error) {
    return fail(PH_ERR_INTERNAL, error.what());
  } catch (...) {
    return fail(PH_ERR_INTERNAL, "an unknown exception");
  }
}

}  // namespace PERFHIST_NAMESPACE::capi
