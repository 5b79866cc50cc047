#include "failing_allocator.hpp"

#include <cerrno>
#include <cstddef>
#include <new>

// These run before a sanitizer has started.
#define UNCHECKED __attribute__((no_sanitize("address", "undefined")))

extern "C" {
void* __libc_malloc(std::size_t);
void* __libc_calloc(std::size_t, std::size_t);
void* __libc_realloc(void*, std::size_t);
__attribute__((weak)) void* __interceptor_malloc(std::size_t);
__attribute__((weak)) void* __interceptor_calloc(std::size_t, std::size_t);
__attribute__((weak)) void* __interceptor_realloc(void*, std::size_t);
void* aligned_alloc(std::size_t, std::size_t) noexcept;
void free(void*) noexcept;
}

namespace {

long countdown = -1;
bool is_persistent = false, has_failed = false;

UNCHECKED bool fails() {
  const bool is_due = countdown == 0;
  if (countdown >= 0) --countdown;
  if (!is_due && !(has_failed && is_persistent)) return false;
  errno = ENOMEM;
  return has_failed = true;
}

}  // namespace

void fail_allocation_after(long count, bool persistently) {
  countdown = count;
  is_persistent = persistently;
  has_failed = false;
}

bool has_allocation_failed() { return has_failed; }

extern "C" {

UNCHECKED void* malloc(std::size_t size) noexcept {
  return fails() ? nullptr : (__interceptor_malloc != nullptr ? __interceptor_malloc : __libc_malloc)(size);
}

UNCHECKED void* calloc(std::size_t nmemb, std::size_t size) noexcept {
  return fails() ? nullptr
                 : (__interceptor_calloc != nullptr ? __interceptor_calloc : __libc_calloc)(nmemb, size);
}

UNCHECKED void* realloc(void* ptr, std::size_t size) noexcept {
  return fails() ? nullptr
                 : (__interceptor_realloc != nullptr ? __interceptor_realloc : __libc_realloc)(ptr, size);
}
}

static void* or_throw(void* pointer) { return pointer != nullptr ? pointer : throw std::bad_alloc(); }

void* operator new(std::size_t size) { return or_throw(malloc(size)); }
void* operator new[](std::size_t size) { return or_throw(malloc(size)); }
void* operator new(std::size_t size, const std::nothrow_t& /*tag*/) noexcept { return malloc(size); }
void* operator new(std::size_t size, std::align_val_t align) {
  const auto step = static_cast<std::size_t>(align);
  return or_throw(fails() ? nullptr : aligned_alloc(step, (size / step + 1) * step));
}
void operator delete(void* pointer) noexcept { free(pointer); }
void operator delete(void* pointer, std::size_t /*size*/) noexcept { free(pointer); }
void operator delete(void* pointer, std::align_val_t /*align*/) noexcept { free(pointer); }
void operator delete[](void* pointer) noexcept { free(pointer); }
void operator delete[](void* pointer, std::size_t /*size*/) noexcept { free(pointer); }
