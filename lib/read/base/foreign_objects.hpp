// Objects and modes, for formats that give only a path and an address.
#pragma once
#include <absl/strings/ascii.h>

#include <string_view>

#include "read/base/core.hpp"

namespace PERFHIST_NAMESPACE::read {

inline constexpr std::string_view kUnknownName = "[unknown]";

inline bool is_kernel_path(std::string_view path) {
  return path.starts_with("[kernel.") || base_name(path).starts_with("vmlinux") || path.ends_with(".ko") ||
         base_name(path).find(".ko.") != std::string_view::npos;
}

/// The upper half of a 64-bit address space is the kernel's.
inline Mode mode_at(std::string_view path, std::uint64_t address) {
  return address >> 48 == 0xffff || is_kernel_path(path) ? Mode::kernel : Mode::user;
}

/// An object whose names came with the profile, so that no file is searched for more.
inline Dso named_object(std::string_view path) {
  if (path.starts_with(kKernelName)) path = kKernelName;
  Dso dso = dso_at_path(path.empty() ? kUnknownName : path);
  if (dso.kind == DsoKind::file && is_kernel_path(path)) dso.name = module_name(path);
  if (dso.kind != DsoKind::jit) dso.kind = DsoKind::anonymous;
  dso.jit = {};
  return dso;
}

/// The file of a profile.
struct ProfileFile {
  EpochTime modified_at = 0;  ///< 0 if it is unknown.
  std::string folder = {};
};

/// An object whose file may give names, if it has not changed since the profile was written.
inline Dso unnamed_object(Mapping mapping, const ProfileFile& profile) {
  const std::string_view path = mapping.path;
  // Nothing tells whose perf map is in /tmp, so only a copy is believed.
  if (Dso jit = dso_at_path(path); jit.kind == DsoKind::jit) {
    jit.identity.origin = Provenance::other_host;
    jit.jit.folder = profile.folder;
    return jit;
  }
  if (path.empty() || path.starts_with('[') || is_kernel_path(path)) return named_object(path);
  if (!std::ranges::all_of(mapping.build_id, absl::ascii_isxdigit)) mapping.build_id = {};
  mapping.executable = false;
  Dso dso = dso_of(mapping);
  if (dso.build_id.empty() && profile.modified_at != 0) dso.identity.in_use_at = profile.modified_at;
  // These formats name no machine, and every machine has files of its own at such paths.
  if (dso.build_id.empty() && is_system_path(path)) dso.identity.origin = Provenance::other_host;
  dso.pid = -1;
  return dso;
}

}  // namespace PERFHIST_NAMESPACE::read
