#include "objects/base/demangle.hpp"

// Otherwise libiberty.h declares `basename` in a way that conflicts with <cstring>.
#define HAVE_DECL_BASENAME 1
#include <libiberty/demangle.h>

#include <array>
#include <csetjmp>
#include <cstring>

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
bool run_demanglers(const char* name, Output& output) {
  if (setjmp(output.when_full) != 0) return false;
  // Rust goes first, as its legacy names are also valid C++ names.
  output.size = 0;
  if (rust_demangle_callback(name, DMGL_NO_OPTS, append, &output) != 0) return true;
  output.size = 0;
  return cplus_demangle_v3_callback(name, DMGL_NO_OPTS, append, &output) != 0;
}

}  // namespace

std::string demangle(const char* name) {
  if (!may_be_mangled(name)) return name;
  Output output;
  if (!run_demanglers(name, output) || output.size == 0) return name;
  return {output.text.data(), output.size};
}

}  // namespace PERFHIST_NAMESPACE::objects
