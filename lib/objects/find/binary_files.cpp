#include "objects/find/binary_files.hpp"

#include <filesystem>
#include <utility>
#include <vector>

#include "objects/base/build_id.hpp"
#include "objects/dwarf/dwarf.hpp"
#include "objects/elf/packed.hpp"
#include "objects/find/process.hpp"
#include "objects/find/running_kernel.hpp"
#include "perfhist/detail/base/hex.hpp"
#include "perfhist/detail/store/dso_naming.hpp"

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

Result<ElfFile> checked(const Dso& dso, Result<ElfFile> file) {
  if (file.ok()) PERFHIST_TRY(check_identity(dso, file->path(), file->identity(), file->build_id()));
  return file;
}

Result<ElfFile> open_at_recorded_path(const Dso& dso, const std::string& symfs) {
  const std::string path =
      symfs.empty() || dso.path.starts_with('/') ? symfs + dso.path : symfs + "/" + dso.path;
  if (dso.is_deleted) {
    // A file's real name may end in the mark.
    Result<ElfFile> literal = checked(dso, ElfFile::open(path + std::string(detail::kDeletedMark)));
    if (literal.ok()) return literal;
  }
  auto file = open_maybe_packed(path);
  if (!file.ok()) return file;
  if (!is_recorded(dso.build_id) && !symfs.empty()) return file;  // A copy has its own inode and time.
  if (!is_recorded(dso.build_id) && dso.is_deleted && dso.inode == 0) return stale(path, "it was deleted");
  return checked(dso, std::move(file));
}

/// A process in another mount namespace may still run. Its pid may be another's by now, so the object must
/// have an identity to check.
std::optional<ElfFile> open_in_process(const Dso& dso) {
  if (dso.pid <= 0 || (!is_recorded(dso.build_id) && dso.inode == 0)) return std::nullopt;
  Result<RegularFile> file = Process(dso.pid).open(dso.path);
  Result<ElfFile> elf = file.ok() ? checked(dso, ElfFile::open(*std::move(file))) : file.status();
  return elf.ok() ? std::optional(*std::move(elf)) : std::nullopt;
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

/// It fails only for a lack of descriptors, which must not pass for a missing file.
template <typename Accept>
Result<std::optional<ElfFile>> first_of_build(const std::vector<std::string>& paths,
                                              const std::string& build_id, Accept accept) {
  for (const std::string& path : paths) {
    auto file = ElfFile::open(path);
    if (file.status().code() == ErrorCode::limit) return file.status();
    if (file.ok() && build_id_matches(build_id, file->build_id()) && accept(*file))
      return std::optional(*std::move(file));
  }
  return std::optional<ElfFile>();
}

bool has_symtab(const ElfFile& file) { return file.section_of_type(SHT_SYMTAB) != nullptr; }

template <typename Accept>
Result<std::optional<ElfFile>> find_or_fetch_debug_file(const Dso& dso, const SearchRoots& roots,
                                                        const ElfFile& binary, Accept accept,
                                                        bool may_fetch) {
  const std::string& build_id = binary.build_id();
  auto found = first_of_build(candidates(dso, build_id, binary.debuglink(), roots), build_id, accept);
  if (!found.ok() || found->has_value() || !may_fetch) return found;
  std::optional<ElfFile> fetched = fetch_elf(roots, FileKind::debug_info, build_id, dso.path);
  if (fetched && !accept(*fetched)) fetched.reset();
  return fetched;
}

struct SupplementLink {
  std::string path, id;
  bool operator==(const SupplementLink&) const = default;
};

/// DWARF 5's form of the link. The supplement has one too, with the same id and no path.
SupplementLink standard_link(const ElfFile& file) {
  Bytes link = file.fields_of(".debug_sup").at(3);  // After the version, and whether it is the supplement.
  const std::string path(link.text());
  return {path, detail::to_hex(link.take(link.varint()))};
}

SupplementLink supplement_link(const ElfFile& file) {
  Bytes link = file.fields_of(".gnu_debugaltlink");
  const std::string path(link.text());
  return path.empty() ? standard_link(file) : SupplementLink{path, detail::to_hex(link.take(link.size()))};
}

}  // namespace

int fetch_descriptor(const SearchRoots& roots, FileKind kind, const std::string& build_id,
                     const std::string& path) {
  return roots.fetch && is_recorded(build_id) ? roots.fetch({kind, build_id, path}) : -1;
}

std::optional<RegularFile> fetch_file(const SearchRoots& roots, FileKind kind, const std::string& build_id,
                                      const std::string& path) {
  Result<RegularFile> file = RegularFile::adopt(fetch_descriptor(roots, kind, build_id, path), path);
  return file.ok() ? std::optional(*std::move(file)) : std::nullopt;
}

std::optional<ElfFile> fetch_elf(const SearchRoots& roots, FileKind kind, const std::string& build_id,
                                 const std::string& path) {
  std::optional<RegularFile> file = fetch_file(roots, kind, build_id, path);
  if (!file) return std::nullopt;
  Result<ElfFile> elf = ElfFile::open(*std::move(file));
  return elf.ok() && build_id_matches(build_id, elf->build_id()) ? std::optional(*std::move(elf))
                                                                 : std::nullopt;
}

Status check_identity(const Dso& dso, const std::string& path, const FileIdentity& file,
                      const std::string& build_id) {
  if (is_recorded(dso.build_id))
    return build_id_matches(dso.build_id, build_id) ? Status()
                                                    : stale(path, "its build id is not " + dso.build_id);
  const auto differs = [](auto then, auto now) { return then != 0 && now != 0 && then != now; };
  if (differs(dso.inode, file.inode) || differs(dso.inode_generation, file.generation))
    return stale(path, "it was replaced");
  if (dso.size != 0 && (dso.size != file.size || dso.changed_at != file.modified_at))
    return stale(path, "it was overwritten");
  if (dso.recorded_at != 0 && file.modified_at > dso.recorded_at) return stale(path, "it is newer");
  return {};
}

Result<ElfFile> find_binary(const Dso& dso, const SearchRoots& roots) {
  auto binary = dso.kind == DsoKind::vdso ? open_own_vdso(dso) : open_at_recorded_path(dso, roots.symfs);
  if (!binary.ok() && dso.kind == DsoKind::file && roots.symfs.empty()) {
    if (std::optional<ElfFile> own = open_in_process(dso)) binary = *std::move(own);
  }
  if (binary.ok() && binary->is_debug_only()) {
    binary =
        Status(ErrorCode::format, binary->path() + ": only a debug file; the binary itself is needed too");
  }
  if (binary.ok() || !is_recorded(dso.build_id)) return binary;
  auto copy = first_of_build(candidates(dso, dso.build_id, {}, roots), dso.build_id,
                             [](const ElfFile& file) { return !file.is_debug_only(); });
  if (!copy.ok()) return copy.status();
  if (std::optional<ElfFile>& found = *copy) return *std::move(found);
  if (auto fetched = fetch_elf(roots, FileKind::executable, dso.build_id, dso.path);
      fetched && !fetched->is_debug_only())
    return *std::move(fetched);
  return binary;
}

Result<BinaryFiles> find_binary_files(const Dso& dso, const SearchRoots& roots, ElfFile binary) {
  BinaryFiles files{.binary = std::move(binary)};
  // A binary's own `.symtab` may have lost its local symbols, so a debug file goes first.
  auto debug = find_or_fetch_debug_file(dso, roots, files.binary, has_symtab, !has_symtab(files.binary));
  if (!debug.ok()) return debug.status();
  files.debug = *std::move(debug);
  if (const ElfSection* packed = files.binary.section_named(".gnu_debugdata");
      packed != nullptr && !has_symtab(files.symbol_file())) {
    if (auto image = open_xz_image(dso.path, ElfFile::bytes(*packed)); image.ok())
      files.debug = *std::move(image);
    files.symtab_is_partial = true;
  }
  return files;
}

Result<std::optional<ElfFile>> find_debug_info(const Dso& dso, const SearchRoots& roots, ElfFile binary) {
  if (dwarf::has_lines(binary)) return std::optional(std::move(binary));
  return find_or_fetch_debug_file(dso, roots, binary, dwarf::has_lines, true);
}

Result<std::optional<ElfFile>> find_debug_frames(const Dso& dso, const SearchRoots& roots,
                                                 const ElfFile& binary) {
  if (dwarf::has_lines(binary)) return std::optional<ElfFile>();
  return find_or_fetch_debug_file(dso, roots, binary, dwarf::has_debug_frames, true);
}

Result<std::optional<ElfFile>> find_supplement(const ElfFile& file, const SearchRoots& roots) {
  const SupplementLink link = supplement_link(file);
  if (link.path.empty()) return std::optional<ElfFile>();
  // A relative link counts from the file's real place, and debug files are often reached through links.
  std::error_code ignored;
  const std::filesystem::path folder = std::filesystem::weakly_canonical(file.path(), ignored).parent_path();
  std::vector<std::string> paths = {
      link.path.starts_with('/') ? roots.symfs + link.path : (folder / link.path).string(),
      folder / detail::base_name(link.path)};
  for (const std::string& entry : build_id_paths(roots.symfs + "/usr/lib/debug", link.id))
    paths.push_back(entry + ".debug");
  for (const std::string& path : paths) {
    Result<ElfFile> found = ElfFile::open(path);
    if (found.ok() && (found->build_id() == link.id || standard_link(*found) == SupplementLink{"", link.id}))
      return std::optional(*std::move(found));
  }
  if (auto fetched = fetch_elf(roots, FileKind::debug_info, link.id, link.path)) return fetched;
  return Status(ErrorCode::io, file.path() + ": its dwz file " + link.path +
                                   " is missing or of another build; put it there, or use --debuginfod");
}

}  // namespace PERFHIST_NAMESPACE::objects
