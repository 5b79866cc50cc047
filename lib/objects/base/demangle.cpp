#include "objects/base/demangle.hpp"

// Otherwise libiberty.h declares `basename` in a way that conflicts with <cstring>.
#define HAVE_DECL_BASENAME 1
#include <libiberty/demangle.h>

#include <pthread.h>

#include <array>
#include <csetjmp>
#include <csignal>
#include <cstdint>
#include <cstring>
#include <memory>
#include <utility>

#include "objects/base/runtime_names.hpp"

namespace PERFHIST_NAMESPACE::objects {
namespace {

/// A fixed buffer, because the callback must not throw through libiberty's C frames.
struct Output {
  std::array<char, std::size_t{16} * 1024> text;
  std::size_t size;
  std::jmp_buf when_full;
};

void append(const char* piece, std::size_t size, void* context) {
  auto& output = *static_cast<Output*>(context);
  // Back references let a short name expand exponentially, and a callback has no other way to say stop.
  if (size > output.text.size() - output.size) std::longjmp(output.when_full, 1);
  if (size != 0) std::memcpy(output.text.data() + output.size, piece, size);
  output.size += size;
}

/// Only the callback demanglers are safe. The others allocate with a function that exits on failure.
bool run_demanglers(const char* name, int options, Output& output) {
  if (setjmp(output.when_full) != 0) return false;
  // Rust goes first, as its legacy names are also valid C++ names.
  output.size = 0;
  if (rust_demangle_callback(name, DMGL_NO_OPTS, append, &output) != 0) return true;
  output.size = 0;
  return cplus_demangle_v3_callback(name, options, append, &output) != 0;
}

/// libiberty needs stack in proportion to a name.
constexpr std::size_t kStackPerByte = 512;

/// 0 on a stack that is not the thread's own.
std::size_t stack_left() {
  thread_local const auto bounds = [] {
    pthread_attr_t attributes;
    void* start = nullptr;
    std::size_t size = 0;
    if (pthread_getattr_np(pthread_self(), &attributes) == 0) {
      pthread_attr_getstack(&attributes, &start, &size);
      pthread_attr_destroy(&attributes);
    }
    return std::pair(reinterpret_cast<std::uintptr_t>(start), size);
  }();
  const std::uintptr_t left = reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0)) - bounds.first;
  return left < bounds.second ? left : 0;
}

/// Waits for a thread that has enough stack, and takes no signals.
bool run_on_large_stack(const char* name, Output& output) {
  struct Job {
    const char* name;
    Output& output;
    bool is_done;
  } job{name, output, false};
  const auto run = [](void* given) -> void* {
    auto& self = *static_cast<Job*>(given);
    self.is_done = run_demanglers(self.name, DMGL_NO_RECURSE_LIMIT, self.output);
    return nullptr;
  };
  pthread_attr_t attributes;
  pthread_t thread{};
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, (std::size_t{4} << 20) + 1024 * std::strlen(name));
  sigset_t all, before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  const bool has_started = pthread_create(&thread, &attributes, run, &job) == 0;
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
  if (has_started) pthread_join(thread, nullptr);
  pthread_attr_destroy(&attributes);
  return job.is_done;
}

}  // namespace

std::string demangle(const char* name) {
  constexpr std::size_t kShort = 64, kLongestPlain = 1024, kLongest = std::size_t{64} * 1024;
  if (!may_be_mangled(name)) return name;
  if (name[0] != '_') return (name[0] == 'L' ? java_name(name) : ocaml_name(name)).value_or(name);
  const std::size_t size = ::strnlen(name, kLongest + 1);
  const auto output = std::make_unique_for_overwrite<Output>();
  // libiberty itself refuses a C++ name of over 1,024 bytes, unless it is told not to.
  const bool fits =
      size <= kShort || (size < kLongestPlain && stack_left() > (size + kShort) * kStackPerByte);
  const bool is_done = fits ? run_demanglers(name, DMGL_NO_OPTS, *output)
                            : size <= kLongest && run_on_large_stack(name, *output);
  if (!is_done || output->size == 0) return name;
  return {output->text.data(), output->size};
}

}  // namespace PERFHIST_NAMESPACE::objects
