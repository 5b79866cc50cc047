// What the path of a mapping says about its object.
#pragma once
#include <algorithm>
#include <string>
#include <string_view>

#include "perfhist/dso.hpp"
#include "perfhist/mapping.hpp"

namespace PERFHIST_NAMESPACE::detail {

inline constexpr std::string_view kKernelName = "[kernel.kallsyms]";

/// The upper half of the address space, where a kernel's own addresses are taken as they are.
inline constexpr Mapping kWholeKernel{
    .start = UINTPTR_MAX / 2 + 1, .end = UINT64_MAX, .path = kKernelName, .mode = Mode::kernel};

inline std::string_view base_name(std::string_view path) {
  const std::string_view name = path.substr(path.rfind('/') + 1);
  return name.empty() ? path : name;
}

inline bool is_anonymous_memory(std::string_view path) {
  return path.empty() || path == "//anon" || path == "[heap]" || path.starts_with("/dev/zero") ||
         path.starts_with("/anon_hugepage") || path.starts_with("[stack") || path.starts_with("/SYSV") ||
         path.starts_with("[anon:") || path.starts_with("[anon_shmem:");
}

/// A JIT may map one memfd twice, to write and to run. One with a build id is a program that was loaded so.
inline bool is_memfd(std::string_view path) { return path.starts_with("/memfd:"); }

/// Whether `name` is `prefix`, then digits and hyphens, then `suffix`.
inline bool is_numbered(std::string_view name, std::string_view prefix, std::string_view suffix) {
  return name.starts_with(prefix) && name.ends_with(suffix) && name.size() > prefix.size() + suffix.size() &&
         name.find_first_not_of("0123456789-", prefix.size()) == name.size() - suffix.size();
}

inline bool is_jitdump(std::string_view path) { return is_numbered(base_name(path), "jit-", ".dump"); }

/// `perf inject --jit` writes a file for each function.
inline bool is_injected_code(const Dso& dso) { return is_numbered(dso.name, "jitted-", ".so"); }

/// Such an object has another name in each run.
inline bool is_generated_code(const Dso& dso) {
  return dso.name.starts_with("[JIT]") || is_injected_code(dso);
}

/// `/lib/modules/6.1/snd-hda.ko.xz` is `[snd_hda]`.
inline std::string module_name(std::string_view path) {
  std::string name(base_name(path));
  if (name.starts_with('[')) return name;
  if (const std::size_t suffix = name.rfind(".ko"); suffix != std::string::npos) {
    name = "[" + name.substr(0, suffix) + "]";
  }
  std::replace(name.begin(), name.end(), '-', '_');
  return name;
}

inline constexpr std::string_view kDeletedMark = " (deleted)";

inline std::string_view without_deleted_mark(std::string_view path) {
  return path.starts_with('/') && path.ends_with(kDeletedMark)
             ? path.substr(0, path.size() - kDeletedMark.size())
             : path;
}

/// The kernel shows a file that was unlinked as `PATH (deleted)`. That is the object `PATH`.
inline void take_deleted_mark(Dso& dso) {
  const std::size_t size = without_deleted_mark(dso.path).size();
  if (dso.kind != DsoKind::file || size == dso.path.size()) return;
  dso.path.resize(size);
  dso.name = base_name(dso.path);
  dso.is_deleted = true;
}

/// An object of which only the path is known.
inline Dso dso_at_path(std::string_view path) {
  constexpr std::string_view kJitPrefix = "/tmp/perf-", kJitSuffix = ".map";
  Dso dso{.kind = path.starts_with('[') ? DsoKind::anonymous : DsoKind::file,
          .path = std::string(path),
          .name = std::string(path.starts_with('[') ? path : base_name(path))};
  if (path.starts_with(kJitPrefix) && path.ends_with(kJitSuffix) && path.rfind('/') < kJitPrefix.size()) {
    dso.kind = DsoKind::jit;
    dso.name = "[JIT] tid " + std::string(path.substr(kJitPrefix.size(),
                                                      path.size() - kJitPrefix.size() - kJitSuffix.size()));
  }
  take_deleted_mark(dso);
  return dso;
}

/// The object behind a mapping, classified and named as perf does.
inline Dso dso_of(const Mapping& mapping) {
  const std::string_view path = mapping.path;
  Dso dso{.path = std::string(path), .name = std::string(base_name(path))};
  for (const char digit : mapping.build_id) dso.build_id += static_cast<char>(digit | 0x20);  // Lower case.

  if (mapping.mode == Mode::kernel && path.starts_with(kKernelName)) {
    dso.kind = DsoKind::kernel;
    dso.path = dso.name = kKernelName;
    dso.reference_symbol = path.substr(kKernelName.size());
    dso.base = mapping.file_offset;
  } else if (mapping.mode == Mode::kernel) {
    dso.kind = DsoKind::module;
    dso.name = module_name(path);
    dso.base = mapping.start;
  } else if (path == "[vdso]") {
    dso.kind = DsoKind::vdso;
  } else if ((is_anonymous_memory(path) || (is_memfd(path) && mapping.build_id.empty())) &&
             mapping.executable) {
    dso = dso_at_path("/tmp/perf-" + std::to_string(mapping.pid) + ".map");
  } else if (is_anonymous_memory(path) || path.starts_with('[')) {
    dso.kind = DsoKind::anonymous;
  }
  take_deleted_mark(dso);
  if (mapping.mode != Mode::kernel) dso.pid = mapping.pid;
  return dso;
}

}  // namespace PERFHIST_NAMESPACE::detail
