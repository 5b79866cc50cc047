#include "objects/find/mapped_file.hpp"

#include <algorithm>
#include <utility>

#include "objects/base/build_id.hpp"
#include "objects/base/clocks.hpp"
#include "objects/find/match.hpp"
#include "objects/find/process.hpp"

namespace PERFHIST_NAMESPACE::objects {

Result<MappedFile> examine(Result<RegularFile> file, const SearchRoots& roots) {
  if (!file.ok()) return file.status();
  Result<RegularFile> copy = RegularFile::duplicate(file->descriptor(), file->path());
  if (!copy.ok()) return copy.status();
  const Result<ElfFile> elf = ElfFile::open(*std::move(copy));
  if (!elf.ok()) return MappedFile{*std::move(file)};
  return MappedFile{*std::move(file), elf->build_id(), roots.digests->of(*elf)};
}

// It tries the mapped file itself, then its path in the process's root, and then in ours. Even the mapped
// file is checked, as a library may be overwritten, or loaded again at its old address.
std::optional<MappedFile> find_mapped_file(Dso& dso, const Mapping& mapping, const detail::MappingUse& use,
                                           detail::EpochTime sampled_since, const SearchRoots& roots) {
  const Process process(mapping.pid);
  detail::Identity& identity = dso.identity;
  identity.in_use_at =
      use.mapped_at ? std::max(use.mapped_at, use.ran_at).value_or(0) - file_time_lag() : sampled_since;
  const auto accepted = [&](const Dso& wanted, Result<RegularFile> file,
                            bool is_mapped) -> std::optional<MappedFile> {
    Result<MappedFile> found = examine(std::move(file), roots);
    if (!found.ok()) return std::nullopt;
    // Its times are read again, so that a write while it was examined counts too.
    const Result<RegularFile> after = RegularFile::duplicate(found->file.descriptor(), dso.path);
    const bool is_it = after.ok() && match(wanted, {.file = after->identity(),
                                                    .path = dso.path,
                                                    .build_id = found->build_id,
                                                    .is_mapped = is_mapped}) == Mismatch::none;
    return is_it ? std::optional(*std::move(found)) : std::nullopt;
  };
  // For a file that the process still has mapped. One that was written in the tick of the mapping was written
  // before it, and a running program cannot be written at all.
  const auto accepted_as_mapped = [&](Result<RegularFile> file, bool has_inode) -> std::optional<MappedFile> {
    if (!file.ok()) return std::nullopt;
    Dso wanted = dso;
    if (!has_inode || identity.inode == 0) wanted.identity.inode = file->identity().inode;
    if (!use.is_mapped_again) wanted.identity.in_use_at = use.mapped_at;
    if (!use.is_mapped_again && use.mapped_at && file->identity().changed_at > *use.mapped_at &&
        process.runs(file->identity()))
      wanted.identity.in_use_at.reset();
    return accepted(wanted, std::move(file), !use.is_mapped_again);
  };

  if (auto found = accepted_as_mapped(process.open_mapped(mapping), true)) return found;
  if (identity.inode != 0 || is_recorded(dso.build_id)) {
    if (auto found = accepted(dso, process.open(dso.path), false)) return found;
  }
  // The pid or the bounds may be made up, so the process is believed only if it has such a mapping now.
  if (const auto now = process.find_mapping(mapping, identity.is_deleted);
      now && (identity.inode == 0 || identity.inode == now->inode)) {
    identity.device = now->device;
    identity.inode = now->inode;
    // On some file systems `stat` gives another inode than /proc. The generation must still match.
    if (auto found = accepted_as_mapped(process.open_mapped(*now), false)) return found;
    if (auto found = accepted_as_mapped(process.open(dso.path), true)) return found;
  } else if (identity.inode == 0 && (use.is_made_up || !is_other_process(mapping.pid))) {
    identity.origin = detail::Provenance::unstated;
    identity.in_use_at = use.mapped_at;
  } else if (identity.inode == 0) {
    identity.in_use_at.reset();  // No time would help, and without one the evlists of a merge agree.
  }
  return accepted(dso, RegularFile::open(dso.path), false);
}

}  // namespace PERFHIST_NAMESPACE::objects
