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
  return dso;
}

/// An object whose file may give names, unless it is newer than the profile.
inline Dso unnamed_object(std::string_view path, std::string_view build_id, std::int64_t recorded_at) {
  if (path.empty() || path.starts_with('[') || is_kernel_path(path)) return named_object(path);
  const bool is_hex = std::ranges::all_of(build_id, absl::ascii_isxdigit);
  Dso dso = dso_of({.path = path, .build_id = is_hex ? build_id : "", .executable = false});
  if (dso.build_id.empty()) dso.recorded_at = recorded_at;
  dso.pid = -1;
  return dso;
}

}  // namespace PERFHIST_NAMESPACE::read
