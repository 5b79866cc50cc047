#include "objects/find/binary_files.hpp"

#include <utility>
#include <vector>

#include "objects/base/build_id.hpp"
#include "objects/dwarf/dwarf.hpp"
#include "objects/elf/xz_image.hpp"
#include "objects/find/running_kernel.hpp"

namespace PERFHIST_NAMESPACE::objects {
namespace {

Status stale(const std::string& path, const std::string& evidence) {
  return {ErrorCode::format, path + ": not the file that was recorded (" + evidence +
                                 "); record again, or use --symfs with a copy of the recorded file"};
}

Result<ElfFile> open_own_vdso(const Dso& dso) {
  auto image = ElfFile::from_image(dso.path, own_vdso_image());
  const bool is_other_abi = dso.path.ends_with("32]");
  if (image.ok() && (is_recorded(dso.build_id) ? build_id_matches(dso.build_id, image->build_id())
                                               : has_running_release(dso) && !is_other_abi)) {
    return image;
  }
  return Status(ErrorCode::io, dso.path + ": recorded on another kernel, and not in the build-id cache; " +
                                   "bring it along with `perf archive`");
}

Result<ElfFile> open_at_recorded_path(const Dso& dso, const std::string& symfs) {
  const std::string path =
      symfs.empty() || dso.path.starts_with('/') ? symfs + dso.path : symfs + "/" + dso.path;
  auto file = path.ends_with(".ko.xz") ? open_xz_file(path) : ElfFile::open(path);
  if (!file.ok()) return file;
  if (is_recorded(dso.build_id)) {
    if (build_id_matches(dso.build_id, file->build_id())) return file;
    return stale(path, "its build id is not " + dso.build_id);
  }
  if (!symfs.empty()) return file;  // A copy has its own inode and time.
  const FileIdentity identity = file->identity();
  const auto differs = [](std::uint64_t then, std::uint64_t now) {
    return then != 0 && now != 0 && then != now;
  };
  if (differs(dso.inode, identity.inode) || differs(dso.inode_generation, identity.generation)) {
    return stale(path, "it was replaced");
  }
  if (dso.recorded_at != 0 && identity.modified_at > dso.recorded_at) return stale(path, "it is newer");
  return file;
}

std::vector<std::string> cached_copies(const Dso& dso, const std::string& build_id,
                                       const SearchRoots& roots) {
  std::vector<std::string> paths;
  for (const std::string& entry : build_id_paths(roots.cache, build_id)) {
    // In old caches the entry is the file itself.
    paths.insert(paths.end(),
                 {entry + (dso.kind == DsoKind::vdso ? "/vdso" : "/elf"), entry + "/debug", entry});
  }
  return paths;
}

/// Where a debug file or another copy may be, in perf's order.
std::vector<std::string> candidates(const Dso& dso, const std::string& build_id, const std::string& debuglink,
                                    const SearchRoots& roots) {
  const std::string debug_root = roots.symfs + "/usr/lib/debug";
  const std::size_t name_start = dso.path.rfind('/') + 1;
  const std::string folder = dso.path.substr(0, name_start);
  std::vector<std::string> paths;
  if (!debuglink.empty()) {
    paths = {debuglink, roots.symfs + folder + debuglink, roots.symfs + folder + ".debug/" + debuglink,
             debug_root + folder + debuglink};
  }
  for (std::string& path : cached_copies(dso, build_id, roots)) paths.push_back(std::move(path));
  paths.insert(paths.end(), {debug_root + dso.path + ".debug", debug_root + dso.path});
  for (const std::string& entry : build_id_paths(debug_root, build_id)) paths.push_back(entry + ".debug");
  paths.push_back(roots.symfs + folder + ".debug/" + dso.path.substr(name_start));
  if (dso.path.starts_with("/usr/lib/")) paths.push_back(debug_root + dso.path.substr(sizeof "/usr" - 1));
  return paths;
}

template <typename Accept>
std::optional<ElfFile> first_of_build(const std::vector<std::string>& paths, const std::string& build_id,
                                      Accept accept) {
  for (const std::string& path : paths) {
    auto file = ElfFile::open(path);
    if (file.ok() && build_id_matches(build_id, file->build_id()) && accept(*file)) return *std::move(file);
  }
  return std::nullopt;
}

bool has_symtab(const ElfFile& file) { return file.section_of_type(SHT_SYMTAB) != nullptr; }

}  // namespace

Result<ElfFile> find_binary(const Dso& dso, const SearchRoots& roots) {
  auto binary = dso.kind == DsoKind::vdso ? open_own_vdso(dso) : open_at_recorded_path(dso, roots.symfs);
  if (binary.ok() && binary->is_debug_only()) {
    binary =
        Status(ErrorCode::format, binary->path() + ": only a debug file; the binary itself is needed too");
  }
  if (binary.ok() || !is_recorded(dso.build_id)) return binary;
  auto copy = first_of_build(candidates(dso, dso.build_id, {}, roots), dso.build_id,
                             [](const ElfFile& file) { return !file.is_debug_only(); });
  if (copy) return *std::move(copy);
  return binary;
}

Result<BinaryFiles> find_binary_files(const Dso& dso, const SearchRoots& roots) {
  auto binary = find_binary(dso, roots);
  if (!binary.ok()) return binary.status();
  BinaryFiles files{.binary = *std::move(binary)};
  // A binary's own `.symtab` may have lost its local symbols, so a debug file goes first.
  const std::string& build_id = files.binary.build_id();
  files.debug =
      first_of_build(candidates(dso, build_id, files.binary.debuglink(), roots), build_id, has_symtab);
  if (const ElfSection* packed = files.binary.section_named(".gnu_debugdata");
      packed != nullptr && !has_symtab(files.symbol_file())) {
    if (auto image = open_xz_image(dso.path, ElfFile::bytes(*packed)); image.ok())
      files.debug = *std::move(image);
    files.symtab_is_partial = true;
  }
  return files;
}

std::optional<ElfFile> find_debug_info(const Dso& dso, const SearchRoots& roots) {
  auto binary = find_binary(dso, roots);
  if (!binary.ok()) return std::nullopt;
  if (dwarf::has_lines(*binary)) return *std::move(binary);
  return first_of_build(candidates(dso, binary->build_id(), binary->debuglink(), roots), binary->build_id(),
                        dwarf::has_lines);
}

}  // namespace PERFHIST_NAMESPACE::objects
