// Identifies and holds the files of a live process, while it and they are still there.
#include <cstdint>
#include <utility>

#include "objects/base/build_id.hpp"
#include "objects/find/jitdump_file.hpp"
#include "objects/find/process.hpp"
#include "objects/object_cache.hpp"

namespace PERFHIST_NAMESPACE {
namespace objects {
namespace {

struct MappedBinary {
  RegularFile file;
  std::string build_id;
  std::uint64_t names_digest = 0;
};

/// A file that is not ELF has no build id.
Result<MappedBinary> with_build_id(Result<RegularFile> file, NamesDigests& digests) {
  if (!file.ok()) return file.status();
  Result<RegularFile> copy = RegularFile::duplicate(file->descriptor(), file->path());
  if (!copy.ok()) return copy.status();
  const Result<ElfFile> elf = ElfFile::open(*std::move(copy));
  if (!elf.ok() || elf->build_id().empty()) return MappedBinary{*std::move(file)};
  return MappedBinary{*std::move(file), elf->build_id(), digests.of(*elf)};
}

/// `cp -p` overwrites a file and sets its time back, which only its ctime shows. If that may have happened
/// since the mapping, `dso` is dated before any file, so that a later search by its path refuses it too.
void backdate_if_touched(Dso& dso, const RegularFile& file) {
  if (dso.recorded_at == 0 || is_recorded(dso.build_id)) return;
  if ((dso.inode == 0 || dso.inode == file.identity().inode) && file.was_touched_after(dso.recorded_at))
    dso.recorded_at = INT64_MIN;
}

/// Tries the mapped file itself, then its path in the process's root, and then in ours. `dso` learns what the
/// process says of it. Even the mapped file is checked, as a library may be loaded again at its old address.
std::optional<MappedBinary> find_mapped_binary(Dso& dso, const Mapping& mapping, NamesDigests& digests) {
  const auto accepted = [&](Result<RegularFile> file) -> std::optional<MappedBinary> {
    if (file.ok()) backdate_if_touched(dso, *file);
    Result<MappedBinary> binary = with_build_id(std::move(file), digests);
    if (!binary.ok() || !check_identity(dso, dso.path, binary->file.identity(), binary->build_id).ok())
      return std::nullopt;
    return *std::move(binary);
  };
  const Process process(mapping.pid);
  if (auto binary = accepted(process.open_mapped(mapping))) return binary;
  const bool has_identity = dso.inode != 0 || is_recorded(dso.build_id);
  if (has_identity) {
    if (auto binary = accepted(process.open(dso.path))) return binary;
  }
  // The pid or the bounds may be made up, so the process is believed only if it has such a mapping now.
  if (const auto now = process.find_mapping(mapping, dso.is_deleted);
      now && (dso.inode == 0 || dso.inode == now->inode)) {
    // On some file systems `stat` gives another inode than /proc. The generation must still match, as this
    // may be a later file that got the same inode and address.
    dso.inode = 0;
    if (auto binary = accepted(process.open_mapped(*now))) return binary;
    dso.device = now->device;
    dso.inode = now->inode;
    if (auto binary = accepted(process.open(dso.path))) return binary;
  }
  if (dso.is_deleted && dso.inode == 0 && !has_identity) return std::nullopt;
  return accepted(RegularFile::open(dso.path));
}

}  // namespace
}  // namespace objects

Result<detail::SharedDso> ObjectCache::capture(Dso dso, const Mapping& mapping) {
  if (dso.kind == DsoKind::file) return capture_binary(std::move(dso), mapping);
  // A program or library may have been loaded from a memfd too.
  if (dso.kind == DsoKind::jit && detail::is_memfd(mapping.path)) {
    Dso file = detail::dso_at_path(mapping.path);
    file.pid = mapping.pid;
    Result<detail::SharedDso> binary = capture_binary(std::move(file), mapping);
    if (!binary.ok() || (binary->hold() && symbols_of(*binary).ok())) return binary;
  }
  return dso.kind == DsoKind::jit ? capture_jit(std::move(dso)) : detail::SharedDso(std::move(dso));
}

Result<detail::SharedDso> ObjectCache::capture_binary(Dso dso, const Mapping& mapping) {
  using namespace objects;
  dso.device = mapping.device;
  dso.inode = mapping.inode;
  if (detail::is_jitdump(dso.path)) {  // It is held once it is followed.
    if (const auto now = Process(mapping.pid).find_mapping(mapping, dso.is_deleted)) dso.inode = now->inode;
    return detail::SharedDso(std::move(dso));
  }
  std::optional<MappedBinary> binary;
  if (mapping.descriptor >= 0) {
    Result<MappedBinary> given =
        with_build_id(RegularFile::duplicate(mapping.descriptor, dso.path), digests_);
    if (!given.ok()) return Status(given.status().code(), "the descriptor of " + given.status().message());
    if (is_recorded(dso.build_id) && !build_id_matches(dso.build_id, given->build_id))
      return Status(ErrorCode::invalid,
                    "the descriptor of " + dso.path + " has another build id than the mapping");
    binary = *std::move(given);
  } else if (options_.symfs.empty()) {
    binary = find_mapped_binary(dso, mapping, digests_);
  }
  if (!binary && !is_recorded(dso.build_id)) return detail::SharedDso(std::move(dso));

  Dso identified{.path = std::move(dso.path),
                 .name = std::move(dso.name),
                 .build_id = binary && !is_recorded(dso.build_id) ? binary->build_id : dso.build_id,
                 .pid = dso.pid};
  if (!binary) return detail::SharedDso(std::move(identified));
  const FileIdentity file = is_recorded(identified.build_id) ? FileIdentity() : binary->file.identity();
  identified.inode = file.inode;
  identified.inode_generation = file.generation;
  identified.device = file.device;
  identified.size = file.size;
  identified.changed_at = file.modified_at;
  identified.names_digest = binary->names_digest;

  const std::shared_ptr<HeldBinary> held =
      held_.get({identified.build_id, identified.names_digest, file}, identified);
  if (const int descriptor = binary->file.descriptor(); held->offer(std::move(binary->file)))
    descriptors_.admit(held, descriptor, binaries_);
  return detail::SharedDso(std::move(identified), held);
}

Result<std::unique_ptr<detail::CodeLog>> ObjectCache::open_code_log(const Dso& dump,
                                                                    const std::string& folder) {
  using namespace objects;
  const auto find = [dump, folder, roots = binaries_.roots()] { return find_jitdump(dump, roots, folder); };
  Result<RegularFile> file = find();
  if (!file.ok()) return file.status();
  const Result<Jitdump> header = Jitdump::open(*file);
  if (!header.ok() && header.status().code() != ErrorCode::truncated) return header.status();
  const FileIdentity identity{
      .device = file->identity().device,
      .inode = file->identity().inode,
      .modified_at = header.ok() ? static_cast<std::int64_t>(header->created_at()) : 0,
      .generation = file->identity().generation};
  const int descriptor = file->descriptor();
  const std::shared_ptr<HeldJitdump> held =
      jitdumps_.get(identity, *std::move(file), find, binaries_.meter());
  static_cast<void>(held->update());  // It may be closed at once.
  if (held.use_count() == 1) descriptors_.admit(held, descriptor, binaries_);
  return code_log_of(detail::SharedDso({.kind = DsoKind::jitdump,
                                        .path = dump.path,
                                        .name = "[JIT] tid " + std::to_string(dump.pid),
                                        .inode = identity.inode,
                                        .inode_generation = identity.generation,
                                        .device = identity.device,
                                        .changed_at = identity.modified_at,
                                        .pid = dump.pid},
                                       held));
}

detail::SharedDso ObjectCache::capture_jit(Dso dso) {
  dso.recorded_at = 0;
  dso.changed_at = objects::Process(dso.pid).started_at();
  if (dso.changed_at == 0) return detail::SharedDso(std::move(dso));
  const std::shared_ptr<objects::JitFile> file = jit_file(dso);
  if (const int descriptor = file->hold(); descriptor >= 0) descriptors_.admit(file, descriptor, binaries_);
  return detail::SharedDso(std::move(dso), file);
}

}  // namespace PERFHIST_NAMESPACE
