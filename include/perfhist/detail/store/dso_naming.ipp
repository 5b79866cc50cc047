#pragma once
#include <absl/strings/ascii.h>

#include <algorithm>
#include <charconv>
#include <cstddef>
#include <string>
#include <string_view>

#include "perfhist/detail/base/compiled.hpp"
#include "perfhist/detail/store/dso_naming.hpp"

namespace PERFHIST_NAMESPACE::detail {

PERFHIST_FUNCTION bool is_anonymous_memory(std::string_view path) {
  return path.empty() || path == "//anon" || path == "[heap]" || path.starts_with("/dev/zero") ||
         path.starts_with("/anon_hugepage") || path.starts_with("[stack") || path.starts_with("/SYSV") ||
         path.starts_with("[anon:") || path.starts_with("[anon_shmem:");
}

/// Whether `name` is `prefix`, then digits and hyphens, then `suffix`.
inline bool is_numbered(std::string_view name, std::string_view prefix, std::string_view suffix) {
  return name.starts_with(prefix) && name.ends_with(suffix) && name.size() > prefix.size() + suffix.size() &&
         name.find_first_not_of("0123456789-", prefix.size()) == name.size() - suffix.size();
}

PERFHIST_FUNCTION bool is_jitdump(std::string_view path) {
  return is_numbered(base_name(path), "jit-", ".dump");
}

PERFHIST_FUNCTION bool is_injected_code(const Dso& dso) { return is_numbered(dso.name, "jitted-", ".so"); }

PERFHIST_FUNCTION bool is_generated_code(const Dso& dso) {
  return dso.name.starts_with("[JIT]") || is_injected_code(dso);
}

PERFHIST_FUNCTION std::string module_name(std::string_view path) {
  std::string name(base_name(path));
  if (name.starts_with('[')) return name;
  if (const std::size_t suffix = name.rfind(".ko"); suffix != std::string::npos) {
    name = "[" + name.substr(0, suffix) + "]";
  }
  std::replace(name.begin(), name.end(), '-', '_');
  return name;
}

PERFHIST_FUNCTION void take_deleted_mark(Dso& dso) {
  const std::size_t size = without_deleted_mark(dso.path).size();
  if (dso.kind != DsoKind::file || size == dso.path.size()) return;
  dso.path.resize(size);
  dso.name = base_name(dso.path);
  dso.identity.is_deleted = true;
}

PERFHIST_FUNCTION Dso dso_at_path(std::string_view path) {
  constexpr std::string_view kJitPrefix = "/tmp/perf-", kJitSuffix = ".map";
  Dso dso{.kind = path.starts_with('[') ? DsoKind::anonymous : DsoKind::file,
          .path = std::string(path),
          .name = std::string(path.starts_with('[') ? path : base_name(path))};
  if (path.starts_with(kJitPrefix) && path.ends_with(kJitSuffix) && path.rfind('/') < kJitPrefix.size()) {
    dso.kind = DsoKind::jit;
    const std::string_view number =
        path.substr(kJitPrefix.size(), path.size() - kJitPrefix.size() - kJitSuffix.size());
    dso.name = "[JIT] tid " + std::string(number);
    std::from_chars(number.data(), number.data() + number.size(), dso.jit.lineage.emplace_back().pid);
  }
  take_deleted_mark(dso);
  return dso;
}

PERFHIST_FUNCTION Dso dso_of(const Mapping& mapping) {
  constexpr std::uint64_t kFirstInode = 2;  // Tools that make up a mapping give it a lower one.
  const std::string_view path = mapping.path;
  Dso dso{.path = std::string(path), .name = std::string(base_name(path))};
  for (const char digit : mapping.build_id)
    dso.build_id += absl::ascii_tolower(static_cast<unsigned char>(digit));

  if (mapping.mode == Mode::kernel && path.starts_with(kKernelName)) {
    dso.kind = DsoKind::kernel;
    dso.path = dso.name = kKernelName;
    dso.system.reference_symbol = path.substr(kKernelName.size());
    dso.base = mapping.file_offset;
  } else if (mapping.mode == Mode::kernel) {
    dso.kind = DsoKind::module;
    dso.name = module_name(path);
    dso.base = mapping.start;
  } else if (path == "[vdso]") {
    dso.kind = DsoKind::vdso;
  } else if ((is_anonymous_memory(path) || (is_memfd(path) && mapping.build_id.empty())) &&
             mapping.executable) {
    dso = dso_at_path(perf_map_path(mapping.pid));
  } else if (is_anonymous_memory(path) || path.starts_with('[')) {
    dso.kind = DsoKind::anonymous;
  }
  take_deleted_mark(dso);
  if (dso.kind == DsoKind::file && mapping.inode >= kFirstInode) {
    dso.identity.device = mapping.device;
    dso.identity.inode = mapping.inode;
    dso.identity.generation = mapping.generation;
  }
  if (mapping.mode != Mode::kernel) dso.pid = mapping.pid;
  return dso;
}

}  // namespace PERFHIST_NAMESPACE::detail
