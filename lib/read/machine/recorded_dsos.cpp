#include "read/machine/recorded_dsos.hpp"

#include <sys/stat.h>
#include <sys/utsname.h>

#include <algorithm>

namespace PERFHIST_NAMESPACE::read::perf {
namespace {

/// Whether the recorded inode can be compared with a file's, which needs the same host. The device may
/// differ, as it does in a container. A truncated recording has lost its host name, so for one of those the
/// inode itself must match.
bool is_inode_comparable(const Environment& environment, const std::string& path, const Mapping& mapping) {
  if (!environment.hostname.empty()) return is_of_this_host(environment);
  struct stat file{};
  return stat(path.c_str(), &file) == 0 && file.st_dev == mapping.device && file.st_ino == mapping.inode;
}

}  // namespace

bool is_of_this_host(const Environment& environment) {
  utsname host{};
  return uname(&host) == 0 && environment.hostname == host.nodename;
}

SharedDso RecordedDsos::identify(const Mapping& mapping, std::uint64_t generation) {
  Dso dso = dso_of(mapping);
  // Only a memfd that holds a program has a build id.
  if (const auto listed = environment_.build_ids.find(mapping.path);
      dso.kind == DsoKind::jit && listed != environment_.build_ids.end()) {
    Mapping file = mapping;
    file.build_id = listed->second;
    dso = dso_of(file);
  }
  bool is_listed = false;
  if (dso.kind == DsoKind::kernel) {
    if (dso.build_id.empty()) dso.build_id = environment_.kernel_build_id;
    if (environment_.kernel_path.find("vmlinux") != std::string::npos) dso.name = "[kernel.vmlinux]";
  } else if (const auto listed =
                 environment_.build_ids.find(dso.is_deleted ? std::string(mapping.path) : dso.path);
             dso.build_id.empty() && listed != environment_.build_ids.end()) {
    dso.build_id = listed->second;
    is_listed = true;
  }
  if (dso.kind == DsoKind::kernel || dso.kind == DsoKind::module || dso.kind == DsoKind::vdso) {
    dso.kernel_release = environment_.kernel_release;
    dso.kallsyms = environment_.kallsyms;
  } else if (dso.kind == DsoKind::jit && is_of_this_host(environment_)) {
    dso.recorded_at = environment_.recorded_at != 0 ? environment_.recorded_at : INT64_MAX;
  } else if (dso.kind == DsoKind::file && (dso.build_id.empty() || (is_listed && mapping.inode != 0))) {
    dso.recorded_at = environment_.recorded_at;
    if (mapping.inode != 0 && (is_listed || is_inode_comparable(environment_, dso.path, mapping))) {
      dso.inode = mapping.inode;
      dso.inode_generation = generation;
    }
    if (is_listed) return with_listed_build_id(std::move(dso));
  }
  return *dsos_.emplace(std::move(dso)).first;
}

// perf reads a path's build id once, when the recording ends. If several files had the path, each goes by its
// inode.
SharedDso RecordedDsos::with_listed_build_id(Dso dso) {
  std::vector<SharedDso>& files = listed_[dso.path];
  const auto same = std::ranges::find_if(files, [&](const SharedDso& file) {
    // The records that perf makes up for running processes have no generation.
    return file->inode == dso.inode && (file->inode_generation == dso.inode_generation ||
                                        file->inode_generation == 0 || dso.inode_generation == 0);
  });
  if (same != files.end()) return *same;
  files.emplace_back(std::move(dso));
  if (files.size() > 1) {
    files.front().doubt_build_id();
    files.back().doubt_build_id();
  }
  return files.back();
}

}  // namespace PERFHIST_NAMESPACE::read::perf
