#include "read/perf/machine.hpp"

#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <sys/utsname.h>

#include <algorithm>

#include "objects/find/process.hpp"

namespace PERFHIST_NAMESPACE::read::perf {
namespace {

bool is_this_host(const std::string& hostname) {
  utsname host{};
  return uname(&host) == 0 && hostname == host.nodename;
}

/// Whether the recorded inode can be compared with a file's, which needs the same host. The device may
/// differ, as it does in a container. A truncated recording has lost its host name, so for one of those the
/// inode itself must match.
bool is_inode_comparable(const Environment& environment, const std::string& path, const Mapping& mapping) {
  if (!environment.hostname.empty()) return is_this_host(environment.hostname);
  struct stat file{};
  return stat(path.c_str(), &file) == 0 && file.st_dev == mapping.device && file.st_ino == mapping.inode;
}

bool is_of_user(const Mapping& mapping) {
  return mapping.mode != Mode::kernel && mapping.mode != Mode::guest_kernel &&
         mapping.mode != Mode::guest_user;
}

/// The 24 bytes of an MMAP2 record that say which file is mapped, read both ways.
struct MappedFile {
  explicit MappedFile(Cursor fields) : bytes(Cursor(fields).take(24)) {
    major = fields.u32();
    minor = fields.u32();
    inode = fields.u64();
    generation = fields.u64();
  }

  [[nodiscard]] std::size_t id_size() const { return static_cast<unsigned char>(bytes[0]); }
  [[nodiscard]] std::string_view id() const { return bytes.substr(4, id_size()); }

  /// A record's flag cannot be trusted: while any tool asks for build ids, the kernel also sets it on records
  /// that have a device and an inode.
  [[nodiscard]] bool looks_like_id() const {
    const bool is_too_wide_for_inode = major >> 12 != 0 || minor >> 20 != 0 || generation > UINT32_MAX;
    if (is_too_wide_for_inode) return true;
    // A disk such as 8:1 with no generation has the form of an id, but one real id in 2^24 starts like that.
    if (minor < 256 && inode != 0) return false;
    // An id is a size and its bytes, with zeros around them.
    return id_size() > 0 && id_size() <= 20 && bytes.find_first_not_of('\0', 1) >= 4 &&
           bytes.find_first_not_of('\0', 4 + id_size()) == std::string_view::npos;
  }

  std::string_view bytes;
  std::uint32_t major = 0, minor = 0;
  std::uint64_t inode = 0, generation = 0;
};

}  // namespace

MmapRecord::MmapRecord(const Record& record) {
  Cursor fields = record.fields();
  mapping.pid = fields.i32();
  mapping.mode = record.mode();
  fields.take(4);  // tid
  mapping.start = fields.u64();
  mapping.end = mapping.start + std::min(fields.u64(), UINT64_MAX - mapping.start);
  mapping.file_offset = fields.u64();
  mapping.executable = (record.misc & PERF_RECORD_MISC_MMAP_DATA) == 0;

  bool is_huge_page = false;
  if (record.type == PERF_RECORD_MMAP2) {
    const MappedFile file(fields.part(24));
    if ((record.misc & PERF_RECORD_MISC_MMAP_BUILD_ID) != 0 && file.looks_like_id()) {
      build_id = to_hex(file.id());
    } else {
      mapping.device = makedev(file.major, file.minor);
      mapping.inode = file.inode;
      generation = file.generation;
    }
    mapping.executable = (fields.u32() & PROT_EXEC) != 0;
    is_huge_page = (fields.u32() & MAP_HUGETLB) != 0;
  }
  mapping.path = is_huge_page ? "/anon_hugepage" : fields.last_text();
  mapping.build_id = build_id;
}

bool Machine::follows(std::uint32_t type) {
  return type == PERF_RECORD_MMAP || type == PERF_RECORD_MMAP2 || type == PERF_RECORD_COMM ||
         type == PERF_RECORD_FORK || type == PERF_RECORD_EXIT || type == PERF_RECORD_KSYMBOL;
}

void Machine::load_code_until(std::uint64_t time) {
  jit_loads_.release(time, [&](const JitLoads::Change& change, std::uint64_t at) {
    const auto process = processes_.find(change.pid);
    if (process == processes_.end()) return;
    Maps& maps = process->second.maps.from({at, 0}, keep_history_);
    change.is_ambiguous ? maps.forget_code(change.map.start, change.map.end) : maps.insert(change.map);
  });
}

void Machine::apply(const Record& record, Moment time) {
  if (jit_loads_.has_due(time.time)) load_code_until(time.time);
  switch (record.type) {
    case PERF_RECORD_COMM: apply_comm(record, time); break;
    case PERF_RECORD_FORK: apply_fork(record, time); break;
    case PERF_RECORD_EXIT: apply_exit(record, time); break;
    case PERF_RECORD_KSYMBOL: apply_ksymbol(record, time); break;
    default: apply_mmap(record, time); break;
  }
}

Machine::Task Machine::task_at(std::int32_t pid, std::int32_t tid, Moment time) {
  if (jit_loads_.has_due(time.time)) [[unlikely]]
    load_code_until(time.time);
  if (last_.thread == nullptr || last_.pid != pid || last_.tid != tid) {
    last_ = {pid, tid, &thread(pid, tid), keep_history_ ? &history_of(pid) : &processes_[pid].maps};
    last_.thread->is_sampled = true;
    // With hidden addresses no kernel may be recorded, but the user's kallsyms can still name them.
    if (std::exchange(may_assume_kernel_, false) && kernel_.now().version() == 0)
      kernel_.now().insert(map_of(kWholeKernel, SharedDso(dso_of(kWholeKernel))));
  }
  return {last_.thread->names.at(time).text, &last_.process->at(time), &kernel_.at(time)};
}

Machine::Name Machine::first_name(std::int32_t tid) {
  return tid == 0 ? Name{"swapper", true} : Name{":" + std::to_string(tid), false};
}

Machine::Thread& Machine::thread(std::int32_t pid, std::int32_t tid) {
  const auto [found, is_new] = threads_.try_emplace(tid);
  if (is_new) found->second.names.now() = first_name(tid);
  found->second.pid = pid;
  return found->second;
}

// An exit removes nothing at once, as late samples must still resolve. To keep a live reader from growing for
// ever, threads that exited long ago are swept away.
void Machine::apply_exit(const Record& record, Moment time) {
  constexpr std::size_t kLeastExits = 4096;
  if (keep_history_) return;
  Cursor fields = record.fields();
  fields.take(8);  // pid, parent's pid
  if (const auto found = threads_.find(fields.i32()); found != threads_.end()) {
    found->second.exited_before_sweep = nr_sweeps_ + 1;
  }
  // The maps of a live process hold its files and their symbols, so they go after about a second.
  constexpr std::uint64_t kGrace = 500'000'000;
  const bool is_due =
      live_ != nullptr && time.time >= time_of_sweep_ + kGrace && exits_since_sweep_ >= threads_.size() / 256;
  ++exits_since_sweep_;
  if (exits_since_sweep_ < std::max(kLeastExits, threads_.size() / 4) && !is_due) return;
  time_of_sweep_ = time.time;
  sweep();
}

void Machine::sweep() {
  last_ = {};
  std::erase_if(threads_, [&](const auto& entry) { return entry.second.exited_before_sweep <= nr_sweeps_; });
  std::unordered_set<std::int32_t> pids;
  for (const auto& [tid, thread] : threads_) pids.insert(thread.pid);
  std::erase_if(processes_, [&](const auto& entry) {
    if (!pids.contains(entry.first)) jit_loads_.close(entry.first);
    return !pids.contains(entry.first);
  });
  dsos_.clear();
  exits_since_sweep_ = 0;
  ++nr_sweeps_;
}

void Machine::apply_comm(const Record& record, Moment time) {
  Cursor fields = record.fields();
  const std::int32_t pid = fields.i32();
  Thread& named = thread(pid, fields.i32());
  named.exited_before_sweep = UINT64_MAX;  // An exec takes over the id of a leader that has exited.
  if ((record.misc & PERF_RECORD_MISC_COMM_EXEC) != 0) {
    processes_[pid].image = {};
    jit_loads_.close(pid);
  }
  History<Name>& names = named.names;
  // A thread's first name is also that of its earlier samples.
  Name& name = names.now().is_given ? names.from(time, keep_history_) : names.now();
  name = {std::string(fields.last_text()), true};
}

void Machine::apply_fork(const Record& record, Moment time) {
  Cursor fields = record.fields();
  const std::int32_t pid = fields.i32();
  const std::int32_t parent_pid = fields.i32();
  const std::int32_t tid = fields.i32();
  const Name inherited = thread(parent_pid, fields.i32()).names.now();
  Thread& child = thread(pid, tid);
  child.exited_before_sweep = UINT64_MAX;
  child.names.from(time, keep_history_) = inherited.is_given ? inherited : first_name(tid);
  if (pid == parent_pid || pid != tid) return;

  const bool was_running = (record.misc & PERF_RECORD_MISC_FORK_EXEC) != 0;
  const Maps maps = was_running ? Maps() : processes_[parent_pid].maps.now();
  const Image image = was_running ? Image() : processes_[parent_pid].image;
  processes_[pid].maps.from(time, keep_history_) = maps;
  processes_[pid].image = {image.text, image.program};
  jit_loads_.close(pid);
}

void Machine::prefetch_row(const Record& record, std::uint64_t time, std::uint64_t newest) {
  const MmapRecord mmap(record);
  if (!is_of_user(mmap.mapping)) return;
  // The age is exact if the stream runs on our own clock. Otherwise only its least value is known. A stream
  // far behind our clock is of another boot or made up, and must not make every file look newer than its
  // mapping.
  constexpr std::uint64_t kLongestLag = 60'000'000'000;
  const std::uint64_t ours = objects::monotonic_time_now();
  const bool is_on_our_clock =
      environment_.clock == Environment::Clock::monotonic && ours >= newest && ours - newest < kLongestLag;
  const std::uint64_t age = (is_on_our_clock ? ours : newest) - time;
  const std::int64_t now = objects::time_now();
  const std::int64_t mapped_by =
      age < static_cast<std::uint64_t>(now) ? now - static_cast<std::int64_t>(age) : 0;
  foreseen_.insert_or_assign(record.serial, identify_live(mmap, mapped_by));
}

void Machine::apply_mmap(const Record& record, Moment time) {
  const MmapRecord mmap(record);
  Mapping mapping = mmap.mapping;
  if (mapping.mode == Mode::kernel) add_kernel_mapping(mapping, time);
  if (!is_of_user(mapping)) return;
  const auto foreseen = foreseen_.extract(record.serial);
  const SharedDso dso = foreseen           ? foreseen.mapped()
                        : live_ != nullptr ? identify_live(mmap, 0)
                                           : identify(mapping, mmap.generation);
  Process& process = processes_[mapping.pid];
  Image& image = process.image;
  Maps& maps = process.maps.from(time, keep_history_);
  if (image.text.take(mapping)) {
    if (!image.program) image.program = dso;
    if ((*image.program)->kind == DsoKind::file)
      return maps.insert({mapping.start, mapping.end, mapping.start - mapping.file_offset, *image.program});
  }
  maps.insert(map_of(mapping, dso));
  note_jit(image, mapping, dso, time);
}

void Machine::note_jit(Image& image, const Mapping& mapping, const SharedDso& dso, Moment time) {
  if (dso->kind == DsoKind::jit) {
    if (mapping.path.starts_with("/anon_hugepage")) dso.add_hint(SharedDso::kOnHugePages);
    image.jit = dso;
  } else if (dso->kind == DsoKind::file && is_jitdump(dso->path)) {
    Dso dump = *dso;
    dump.pid = mapping.pid;
    image.has_jitdump = jit_loads_.open(dump, time.time);
  }
  if (image.has_jitdump && image.jit) image.jit->add_hint(SharedDso::kHasJitdump);
}

// An unloaded symbol stays until other code takes its place, as a map does.
void Machine::apply_ksymbol(const Record& record, Moment time) {
  Cursor fields = record.fields();
  const std::uint64_t start = fields.u64(), size = fields.u32();
  fields.take(2);  // type
  if ((fields.u16() & PERF_RECORD_KSYMBOL_FLAGS_UNREGISTER) != 0) return;
  const std::string name(fields.last_text());
  const Map map{start, start + size, start,
                SharedDso({.kind = DsoKind::ksymbol, .path = name, .name = name})};
  if (!has_kernel_map_) early_modules_.push_back(map);
  kernel_.from(time, keep_history_).insert(map);
}

void Machine::add_kernel_mapping(const Mapping& mapping, Moment time) {
  if (!mapping.path.starts_with('/') && !mapping.path.starts_with('[')) return;
  Map map = map_of(mapping, identify(mapping, 0));
  Maps& maps = kernel_.from(time, keep_history_);
  if (map.dso->kind != DsoKind::kernel) {
    // A module's size counts its data too, which lies elsewhere, so it may seem to reach over the next
    // module.
    if (const auto next = module_starts_.upper_bound(map.start); next != module_starts_.end())
      map.end = std::min(map.end, *next);
    module_starts_.insert(map.start);
    if (!has_kernel_map_) early_modules_.push_back(map);
    maps.insert(std::move(map));
    return;
  }
  // An old or restricted perf gives the kernel a range that covers the modules too, so they are inserted
  // again over it.
  if (map.end == 0) map.end = UINT64_MAX;
  maps.insert(std::move(map));
  for (Map& module : std::exchange(early_modules_, {})) maps.insert(std::move(module));
  has_kernel_map_ = true;
}

SharedDso Machine::identify(const Mapping& mapping, std::uint64_t generation) {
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
  } else if (dso.kind == DsoKind::jit && is_this_host(environment_.hostname)) {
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
SharedDso Machine::with_listed_build_id(Dso dso) {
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

/// A file that was written to after `mapped_by` is not the one that was mapped. It is 0 if unknown.
SharedDso Machine::identify_live(const MmapRecord& mmap, std::int64_t mapped_by) {
  const bool is_elsewhere = !environment_.hostname.empty() && !is_this_host(environment_.hostname);
  Dso dso = dso_of(mmap.mapping);
  if (is_elsewhere || (dso.kind != DsoKind::file && dso.kind != DsoKind::jit))
    return identify(mmap.mapping, mmap.generation);
  if (dso.kind == DsoKind::file) {
    if (const auto listed = environment_.build_ids.find(std::string(mmap.mapping.path));
        dso.build_id.empty() && listed != environment_.build_ids.end())
      dso.build_id = listed->second;
    dso.inode_generation = mmap.generation;
    dso.recorded_at = mapped_by;
  }
  return *live_->capture(std::move(dso), mmap.mapping);  // Only a descriptor could fail it.
}

}  // namespace PERFHIST_NAMESPACE::read::perf
