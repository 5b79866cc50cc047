#pragma once
#include <cstdint>
#include <memory>
#include <string>
#include <tuple>
#include <vector>

#include "perfhist/identity.hpp"

namespace PERFHIST_NAMESPACE {

/// What kind of code an object holds, which decides what an offset in it means.
enum class DsoKind : std::uint8_t {
  file,       ///< An executable or library. Offsets are file offsets.
  vdso,       ///< `[vdso]`. Offsets count from the start of its image.
  jit,        ///< Anonymous code, with `/tmp/perf-PID.map` as its path. Offsets are run-time addresses.
  kernel,     ///< Offsets are run-time addresses.
  module,     ///< A kernel module. Offsets count from `base`, where it was loaded.
  anonymous,  ///< Has a name but no symbols.
  ksymbol,    ///< Kernel code that is one function, named as the object is: a BPF program, for one.
  jitdump,    ///< What a JIT wrote to `jit-PID.dump`. Offsets are those of the code in that file.
};

/// An object that holds code. Two are the same object when all but their `pid` agrees.
struct Dso {
  DsoKind kind = DsoKind::file;
  std::string path = {};      ///< As recorded.
  std::string name = {};      ///< As shown: `libc.so.6`, `[kernel.kallsyms]`, `[snd_hda]`, `[JIT] tid 7`.
  std::string build_id = {};  ///< Lower-case hex, or empty. Old recordings pad it with zeros to 20 bytes.
  /// Kernel: where its text started during the recording, 0 if hidden. Module: its load address.
  std::uint64_t base = 0;
  std::int32_t pid = -1;  ///< A process that was seen to map it, or -1.

  /// Not for hosts.
  detail::Identity identity = {};
  detail::KernelOrigin system = {};
  detail::JitOrigin jit = {};
  std::shared_ptr<const std::vector<detail::ListedSymbol>> listed = {};  ///< May be null.

  bool operator==(const Dso& other) const {
    const auto parts = [](const Dso& d) {
      return std::tie(d.kind, d.base, d.path, d.name, d.build_id, d.identity, d.system, d.jit);
    };
    return parts(*this) == parts(other) &&
           (listed == other.listed || (listed && other.listed && *listed == *other.listed));
  }
};

}  // namespace PERFHIST_NAMESPACE
