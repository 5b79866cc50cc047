#pragma once
#include <cstdint>
#include <string>
#include <tuple>

#include "perfhist/namespace.hpp"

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

/// An object that holds code. Two are the same object when all their fields but `pid` and `kallsyms` agree.
struct Dso {
  DsoKind kind = DsoKind::file;
  std::string path = {};      ///< As recorded.
  std::string name = {};      ///< As shown: `libc.so.6`, `[kernel.kallsyms]`, `[snd_hda]`, `[JIT] tid 7`.
  std::string build_id = {};  ///< Lower-case hex, or empty. Old recordings pad it with zeros to 20 bytes.

  /// Kernel: where `reference_symbol` was during the recording, 0 if hidden. Module: its load address.
  std::uint64_t base = 0;
  std::string reference_symbol = {};  ///< Kernel only, usually `_text`.
  std::string kernel_release = {};    ///< Kernel, module and vdso: `uname -r` of the recording, or empty.

  /// With no build id, these tell a file that was replaced since the recording. 0 if unknown.
  std::uint64_t inode = 0;
  std::uint64_t inode_generation = 0;  ///< Changes when a file system uses an inode again.
  std::int64_t recorded_at = 0;        ///< Nanoseconds since the epoch; the file cannot be newer.

  /// The rest of what `stat` said of a live process's file that has no build id. 0 if it was not asked.
  std::uint64_t device = 0;
  std::uint64_t size = 0;
  std::int64_t changed_at = 0;  ///< The file's modification time. For a JIT, when its process started.
  bool is_deleted = false;      ///< It was mapped as `PATH (deleted)`, so `path` may lead to another file.

  /// A hash of the names in a live file's `.symtab`, or 0. GNU ld leaves those out of the build id, so two
  /// builds that differ only in a function's name can have the same id.
  std::uint64_t names_digest = 0;

  std::int32_t pid = -1;  ///< A process that was seen to map it, or -1.

  std::string kallsyms = {};  ///< Kernel and module: a copy of /proc/kallsyms that came with the recording.

  bool operator==(const Dso& other) const {
    const auto identity = [](const Dso& d) {
      return std::tie(d.kind, d.inode, d.base, d.path, d.name, d.build_id, d.reference_symbol,
                      d.kernel_release, d.inode_generation, d.recorded_at, d.device, d.size, d.changed_at,
                      d.is_deleted, d.names_digest);
    };
    return identity(*this) == identity(other);
  }
};

}  // namespace PERFHIST_NAMESPACE
