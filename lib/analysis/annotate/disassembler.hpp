#pragma once
#include <dlfcn.h>

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "perfhist/annotation.hpp"

namespace PERFHIST_NAMESPACE::annotate {

struct Decoded {
  std::uint32_t size = 0;  ///< At least 1. Bytes that are no instruction get a text too.
  std::string text = {};   ///< If there is a `distance`, it stops before the target.
  AnnotatedInstruction::Kind kind = AnnotatedInstruction::Kind::plain;
  std::optional<std::int64_t> distance = {};  ///< From its start to the target of a direct call or jump.
};

class Disassembler {
 public:
  virtual ~Disassembler() = default;
  /// The first instruction of `code`, which is not empty and runs at `address`.
  virtual Decoded decode(std::string_view code, std::uint64_t address) = 0;
};

/// Loaded only while it is needed, so that a host that does not annotate needs no disassembler.
class SharedLibrary {
 public:
  explicit SharedLibrary(const std::string& name) : handle_(dlopen(name.c_str(), RTLD_NOW | RTLD_LOCAL)) {}

  template <typename Function>
  Function* find(const char* name) {
    void* found = handle_ ? dlsym(handle_.get(), name) : nullptr;
    is_whole_ &= found != nullptr;
    return reinterpret_cast<Function*>(found);
  }

  /// Whether every `find` succeeded.
  bool is_whole() const { return is_whole_; }

 private:
  struct Close {
    void operator()(void* handle) const { dlclose(handle); }
  };

  std::unique_ptr<void, Close> handle_;
  bool is_whole_ = true;
};

/// These fail, with the remedy, if their library is not installed.
Result<std::unique_ptr<Disassembler>> x86_disassembler(bool is_64_bit, bool is_intel_syntax);
Result<std::unique_ptr<Disassembler>> aarch64_disassembler();

}  // namespace PERFHIST_NAMESPACE::annotate
