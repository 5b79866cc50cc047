// Holds the files of a live process, while it and they are still there.
#include <cstdint>
#include <utility>

#include "objects/base/build_id.hpp"
#include "objects/find/jitdump_file.hpp"
#include "objects/find/mapped_file.hpp"
#include "objects/find/process.hpp"
#include "objects/object_cache.hpp"

namespace PERFHIST_NAMESPACE {

using detail::Provenance;

Result<detail::SharedDso> ObjectCache::capture(Dso dso, const Mapping& mapping, detail::MappingUse use) {
  dso.identity.origin = Provenance::live;
  if (mapping.time != 0 && mapping.time <= objects::monotonic_time_now())
    use.mapped_at = objects::monotonic_epoch() + static_cast<std::int64_t>(mapping.time);
  if (dso.kind == DsoKind::file) return capture_binary(std::move(dso), mapping, use);
  // A program or library may have been loaded from a memfd too.
  if (dso.kind == DsoKind::jit && detail::is_memfd(mapping.path)) {
    Dso file = detail::dso_at_path(mapping.path);
    file.pid = mapping.pid;
    file.identity = {Provenance::live, mapping.device, mapping.inode, mapping.generation,
                     file.identity.is_deleted};
    Result<detail::SharedDso> binary = capture_binary(std::move(file), mapping, {});
    if (!binary.ok() || (binary->hold() && symbols_of(*binary).ok())) return binary;
  }
  return dso.kind == DsoKind::jit ? capture_jit(std::move(dso)) : detail::SharedDso(std::move(dso));
}

Result<detail::SharedDso> ObjectCache::capture_binary(Dso dso, const Mapping& mapping,
                                                      const detail::MappingUse& use) {
  using namespace objects;
  if (detail::is_jitdump(dso.path)) {  // It is held once it is followed.
    if (const auto now = Process(mapping.pid).find_mapping(mapping, dso.identity.is_deleted))
      dso.identity.inode = now->inode;
    return detail::SharedDso(std::move(dso));
  }
  std::optional<MappedFile> binary;
  if (mapping.descriptor >= 0) {
    Result<MappedFile> given =
        examine(RegularFile::duplicate(mapping.descriptor, dso.path), binaries_.roots());
    if (!given.ok()) return Status(given.status().code(), "the descriptor of " + given.status().message());
    if (is_recorded(dso.build_id) && !build_id_matches(dso.build_id, given->build_id))
      return Status(ErrorCode::invalid,
                    "the descriptor of " + dso.path + " has another build id than the mapping");
    binary = *std::move(given);
  } else if (options_.symfs.empty()) {
    binary = find_mapped_file(dso, mapping, use, created_at_, binaries_.roots());
  }

  // Only what is true of all mappings of the build is kept, so that processes share the object.
  if (binary && !is_recorded(dso.build_id)) dso.build_id = binary->build_id;
  if (is_recorded(dso.build_id)) {
    dso.identity = {.origin = Provenance::live};
  } else if (binary) {
    const FileIdentity& file = binary->file.identity();
    dso.identity = {.origin = Provenance::live,
                    .device = file.device,
                    .inode = file.inode,
                    .generation = file.generation,
                    .contents = {{file.size, file.modified_at}}};
  }
  if (!binary) return detail::SharedDso(std::move(dso));
  dso.identity.symbols_digest = binary->symbols_digest;

  const std::shared_ptr<HeldBinary> held = held_.get({dso.build_id, dso.identity}, dso);
  if (held->offer(binary->file)) descriptors_.admit(held, binary->file.descriptor(), binaries_);
  return detail::SharedDso(std::move(dso), held);
}

Result<std::unique_ptr<detail::CodeLog>> ObjectCache::open_code_log(const Dso& dump,
                                                                    const std::string& folder) {
  using namespace objects;
  const auto find = [dump, folder, roots = binaries_.roots()] { return find_jitdump(dump, roots, folder); };
  Result<RegularFile> file = find();
  if (!file.ok()) return file.status();
  const Result<Jitdump> header = Jitdump::open(*file);
  if (!header.ok() && header.status().code() != ErrorCode::truncated) return header.status();
  // The file grows, so the time in its header stands for its contents.
  const detail::Identity identity{
      .origin = dump.identity.origin,
      .device = file->identity().device,
      .inode = file->identity().inode,
      .generation = file->identity().generation,
      .contents = {{0, header.ok() ? static_cast<std::int64_t>(header->created_at()) : 0}}};
  const int descriptor = file->descriptor();
  const std::shared_ptr<HeldJitdump> held = jitdumps_.get(identity, *file, find, binaries_.meter());
  static_cast<void>(held->update());  // It may be closed at once.
  if (held.use_count() == 1) descriptors_.admit(held, descriptor, binaries_);
  return code_log_of(detail::SharedDso({.kind = DsoKind::jitdump,
                                        .path = dump.path,
                                        .name = "[JIT] tid " + std::to_string(dump.pid),
                                        .pid = dump.pid,
                                        .identity = identity},
                                       held));
}

detail::SharedDso ObjectCache::capture_jit(Dso dso) {
  const std::int64_t start = objects::Process(dso.pid).started_at();
  if (start == 0) return detail::SharedDso(std::move(dso));
  dso.jit.lineage = {{.pid = dso.pid, .start_since_boot = start, .sampled_from = created_at_}};
  const std::shared_ptr<objects::JitFile> file = jit_file(dso, dso.jit.lineage[0]);
  if (const int descriptor = file->hold(); descriptor >= 0) descriptors_.admit(file, descriptor, binaries_);
  return detail::SharedDso(std::move(dso), file);
}

}  // namespace PERFHIST_NAMESPACE
