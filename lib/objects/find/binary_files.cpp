#include "objects/find/binary_files.hpp"

#include <filesystem>
#include <utility>
#include <vector>

#include "objects/base/build_id.hpp"
#include "objects/dwarf/dwarf.hpp"
#include "objects/elf/call_frames.hpp"
#include "objects/elf/packed.hpp"
#include "objects/find/debug_link.hpp"
#include "objects/find/match.hpp"
#include "objects/find/process.hpp"
#include "objects/find/running_kernel.hpp"
#include "perfhist/detail/base/hex.hpp"
#include "perfhist/detail/store/dso_naming.hpp"

namespace PERFHIST_NAMESPACE::objects {
namespace {

Result<ElfFile> open_own_vdso(const Dso& dso) {
  auto image = ElfFile::from_image(dso.path, own_vdso_image());
  const bool is_other_abi = dso.path.ends_with("32]");
  if (image.ok() && (is_recorded(dso.build_id) ? build_id_matches(dso.build_id, image->build_id())
                                               : has_running_release(dso) && !is_other_abi)) {
    return image;
  }
  return Status(ErrorCode::io, dso.path + ": recorded on another kernel, and not in the build-id cache");
}

/// With `/` for the root, a file of this very machine is no copy, so its inode still counts.
bool vouches(const Dso& dso, const std::string& symfs, const FileIdentity& file) {
  const detail::Identity& ran = dso.identity;
  std::error_code ignored;
  return !symfs.empty() && (ran.origin != detail::Provenance::this_host || ran.inode == 0 ||
                            (has_same_inode(ran, file) && !ran.has_others_id) ||
                            !std::filesystem::equivalent(symfs, "/", ignored));
}

Result<ElfFile> open_at_recorded_path(const Dso& dso, const SearchRoots& roots) {
  const std::string& symfs = roots.symfs;
  const std::string path =
      symfs.empty() || dso.path.starts_with('/') ? symfs + dso.path : symfs + "/" + dso.path;
  if (dso.identity.is_deleted) {
    // A file's real name may end in the mark.
    Dso literal = dso;
    literal.identity.is_deleted = false;
    Result<ElfFile> file =
        if_matching(literal, ElfFile::open(path + std::string(detail::kDeletedMark)), roots);
    if (file.ok()) return file;
  }
  Result<ElfFile> file = open_maybe_packed(path);
  // perf's cache has the other file then, so the advice for a missing one would lead to wrong names.
  if (file.status().code() == ErrorCode::io && dso.identity.has_others_id && symfs.empty())
    return status_of(Mismatch::replaced, dso, path);
  const bool is_vouched_for = file.ok() && vouches(dso, symfs, file->identity());
  return if_matching(dso, std::move(file), roots, is_vouched_for);
}

/// A process in another mount namespace may still run. Its pid may be another's by now, so the object must
/// have an identity to check.
std::optional<ElfFile> open_in_process(const Dso& dso, const SearchRoots& roots) {
  if (dso.pid <= 0 || (!is_recorded(dso.build_id) && dso.identity.inode == 0)) return std::nullopt;
  Result<RegularFile> file = Process(dso.pid).open(dso.path);
  Result<ElfFile> elf = file.ok() ? if_matching(dso, ElfFile::open(*std::move(file)), roots) : file.status();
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

std::uint64_t size_of_symtab(const ElfFile& file) {
  const ElfSection* symbols = file.section_of_type(SHT_SYMTAB);
  return symbols != nullptr ? symbols->header.sh_size : 0;
}

/// With no build id, only the link's checksum ties a debug file to its binary. `stale` gets the path of one
/// that fails that test.
template <typename Accept>
Result<std::optional<ElfFile>> find_or_fetch_debug_file(const Dso& dso, const SearchRoots& roots,
                                                        const ElfFile& binary, Accept accept, bool may_fetch,
                                                        std::string* stale = nullptr) {
  const std::string& build_id = binary.build_id();
  const DebugLink link = DebugLink::of(binary);
  auto found =
      first_of_build(candidates(dso, build_id, link.name, roots), build_id, [&](const ElfFile& file) {
        if (!accept(file)) return false;
        if (!build_id.empty() || link.leads_to(file.path())) return true;
        if (stale != nullptr && stale->empty()) *stale = file.path();
        return false;
      });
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

Result<ElfFile> if_matching(const Dso& dso, Result<ElfFile> file, const SearchRoots& roots,
                            bool is_vouched_for) {
  if (!file.ok()) return file;
  const Candidate candidate{.file = file->identity(),
                            .path = file->path(),
                            .build_id = file->build_id(),
                            .symbols_digest = dso.identity.symbols_digest != 0 ? roots.digests->of(*file) : 0,
                            .is_vouched_for = is_vouched_for};
  PERFHIST_TRY(status_of(match(dso, candidate), dso, file->path()));
  return file;
}

Result<ElfFile> find_binary(const Dso& dso, const SearchRoots& roots) {
  auto binary = dso.kind == DsoKind::vdso ? open_own_vdso(dso) : open_at_recorded_path(dso, roots);
  if (!binary.ok() && dso.kind == DsoKind::file && roots.symfs.empty()) {
    if (std::optional<ElfFile> own = open_in_process(dso, roots)) binary = *std::move(own);
  }
  if (binary.ok() && binary->is_debug_only()) {
    binary =
        Status(ErrorCode::format, binary->path() + ": only a debug file; the binary itself is needed too");
  }
  if (!is_recorded(dso.build_id)) return binary;
  const auto is_it = [&](const ElfFile& file) { return has_same_inode(dso.identity, file.identity()); };
  if (binary.ok() && (dso.identity.inode == 0 || is_it(*binary))) return binary;
  const auto will_do = [&](const ElfFile& file) {
    const std::uint64_t digest = dso.identity.symbols_digest;
    return !file.is_debug_only() && (digest == 0 || digest == roots.digests->of(file));
  };
  // Two builds that differ only in names may have one id. So the very file goes first, if the cache has it.
  auto copy = binary.ok() ? first_of_build(cached_copies(dso, dso.build_id, roots), dso.build_id, is_it)
                          : first_of_build(candidates(dso, dso.build_id, {}, roots), dso.build_id, will_do);
  if (!copy.ok()) return copy.status();
  if (std::optional<ElfFile>& found = *copy) return *std::move(found);
  if (binary.ok()) return binary;
  if (auto fetched = fetch_elf(roots, FileKind::executable, dso.build_id, dso.path);
      fetched && will_do(*fetched))
    return *std::move(fetched);
  return binary;
}

Result<BinaryFiles> find_binary_files(const Dso& dso, const SearchRoots& roots, ElfFile binary) {
  BinaryFiles files{.binary = std::move(binary)};
  // A binary's own `.symtab` may have lost its local symbols, so a larger one goes first. One that is no
  // larger adds nothing, and may be of a build that has the same id and other names.
  const std::uint64_t own = size_of_symtab(files.binary);
  auto debug = find_or_fetch_debug_file(
      dso, roots, files.binary, [&](const ElfFile& file) { return size_of_symtab(file) > own; }, own == 0,
      &files.stale_debug_file);
  if (!debug.ok()) return debug.status();
  files.debug = *std::move(debug);
  if (files.debug) files.stale_debug_file.clear();
  if (const ElfSection* packed = files.binary.section_named(".gnu_debugdata");
      packed != nullptr && size_of_symtab(files.symbol_file()) == 0) {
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
  return find_or_fetch_debug_file(dso, roots, binary, has_debug_frames, true);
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
                                   " is missing or of another build; put it there");
}

}  // namespace PERFHIST_NAMESPACE::objects
