// What the path of a mapping says about its object.
#pragma once
#include <cstdint>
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

bool is_anonymous_memory(std::string_view path);

/// A JIT may map one memfd twice, to write and to run. One with a build id is a program that was loaded so.
inline bool is_memfd(std::string_view path) { return path.starts_with("/memfd:"); }

/// Where the system's packages put their files.
inline bool is_system_path(std::string_view path) {
  return (path.starts_with("/usr/") && !path.starts_with("/usr/local/")) || path.starts_with("/lib/") ||
         path.starts_with("/lib64/") || path.starts_with("/bin/") || path.starts_with("/sbin/");
}

bool is_jitdump(std::string_view path);

inline std::string perf_map_path(std::int32_t pid) { return "/tmp/perf-" + std::to_string(pid) + ".map"; }

/// `perf inject --jit` writes a file for each function.
bool is_injected_code(const Dso& dso);

/// Such an object has another name in each run.
bool is_generated_code(const Dso& dso);

/// `/lib/modules/6.1/snd-hda.ko.xz` is `[snd_hda]`.
std::string module_name(std::string_view path);

inline constexpr std::string_view kDeletedMark = " (deleted)";

inline std::string_view without_deleted_mark(std::string_view path) {
  return path.starts_with('/') && path.ends_with(kDeletedMark)
             ? path.substr(0, path.size() - kDeletedMark.size())
             : path;
}

/// The kernel shows a file that was unlinked as `PATH (deleted)`. That is the object `PATH`.
void take_deleted_mark(Dso& dso);

/// An object of which only the path is known.
Dso dso_at_path(std::string_view path);

/// The object behind a mapping, classified and named as perf does.
Dso dso_of(const Mapping& mapping);

}  // namespace PERFHIST_NAMESPACE::detail

#ifndef PERFHIST_COMPILED
#include "perfhist/detail/store/dso_naming.ipp"
#endif
