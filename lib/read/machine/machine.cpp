#include "read/machine/machine.hpp"

#include <algorithm>
#include <unordered_set>

#include "read/base/kernel_code.hpp"

namespace PERFHIST_NAMESPACE::read::perf {

bool Machine::follows(std::uint32_t type) {
  return type == PERF_RECORD_MMAP || type == PERF_RECORD_MMAP2 || type == PERF_RECORD_COMM ||
         type == PERF_RECORD_FORK || type == PERF_RECORD_EXIT || type == PERF_RECORD_KSYMBOL;
}

void Machine::load_code_until(std::uint64_t time) {
  jit_loads_.release(time, [&](const JitLoads::Change& change, std::uint64_t at) {
    const auto process = processes_.find(change.pid);
    if (process == processes_.end()) return;
    Maps& maps = process->second.maps.from(span_start({at, 0}));
    change.is_ambiguous ? maps.forget_code(change.map.start, change.map.end)
                        : add_code(maps, change.map, has_symbol_);
  });
}

void Machine::apply(const Record& record, Moment time) {
  last_ = {};  // Its process may get its first maps.
  if (jit_loads_.has_due(time.time)) load_code_until(time.time);
  switch (record.type) {
    case PERF_RECORD_COMM: apply_comm(record, time); break;
    case PERF_RECORD_FORK: apply_fork(record, time); break;
    case PERF_RECORD_EXIT:
      lookahead_.pass(record.fields().i32(), time.time);
      apply_exit(record, time);
      break;
    case PERF_RECORD_KSYMBOL: apply_ksymbol(record, time); break;
    default: apply_mmap(record, time); break;
  }
}

Machine::Task Machine::task_at(std::int32_t pid, std::int32_t tid, Moment time) {
  if (jit_loads_.has_due(time.time)) [[unlikely]]
    load_code_until(time.time);
  if (last_.thread == nullptr || last_.pid != pid || last_.tid != tid) {
    last_ = {pid, tid, &thread(pid, tid), &process_of(pid)};
    last_.thread->is_sampled = true;
    // With hidden addresses no kernel may be recorded, but the user's kallsyms can still name them.
    if (std::exchange(may_assume_kernel_, false) && kernel_.now().version() == 0)
      kernel_.now().insert(map_of(kWholeKernel, SharedDso(dso_of(kWholeKernel))));
  }
  return {last_.thread->names.at(time).text, &last_.process->maps.at(time), &kernel_.at(time)};
}

Machine::Name Machine::first_name(std::int32_t tid) {
  return tid == 0 ? Name{"swapper", true} : Name{":" + std::to_string(tid), false};
}

Machine::Thread& Machine::thread(std::int32_t pid, std::int32_t tid) {
  const auto [found, is_new] = threads_.try_emplace(tid);
  if (is_new) found->second.names.now() = first_name(tid);
  if (is_new || found->second.pid != pid) found->second.born = nr_images_;
  found->second.silence.is_broken = true;
  found->second.pid = pid;
  return found->second;
}

void Machine::mark_exit(std::int32_t tid, std::uint64_t epoch) {
  if (const auto found = threads_.find(tid); found != threads_.end()) found->second.exit_epoch = epoch;
}

void Machine::for_each_running(const std::function<void(std::int32_t, Silence&)>& visit) {
  last_ = {};  // So that its next sample breaks its silence.
  for (auto& [tid, thread] : threads_) {
    if (thread.exit_epoch == kRunning) visit(tid, thread.silence);
  }
}

void Machine::forget_exited(std::uint64_t epoch) {
  last_ = {};
  // A thread that execs takes its leader's id, and its own gets no EXIT record.
  for (auto& [tid, thread] : threads_) {
    if (thread.exit_epoch == kRunning && tid != thread.pid && thread.born < process_of(thread.pid).born)
      thread.exit_epoch = epoch;
  }
  std::erase_if(threads_, [&](const auto& entry) { return entry.second.exit_epoch < epoch; });
  std::unordered_set<std::int32_t> pids;
  for (const auto& [tid, thread] : threads_) pids.insert(thread.pid);
  std::erase_if(processes_, [&](const auto& entry) {
    if (!pids.contains(entry.first)) jit_loads_.close(entry.first);
    return !pids.contains(entry.first);
  });
  dsos_.release();
  lookahead_.forget_files();
}

void Machine::apply_comm(const Record& record, Moment time) {
  Cursor fields = record.fields();
  const std::int32_t pid = fields.i32();
  Thread& named = thread(pid, fields.i32());
  named.exit_epoch = kRunning;  // An exec takes over the id of a leader that has exited.
  if ((record.misc & PERF_RECORD_MISC_COMM_EXEC) != 0) apply_exec(pid, time);
  History<Name>& names = named.names;
  // A thread's first name is also that of its earlier samples.
  Name& name = names.now().is_given ? names.from(span_start(time)) : names.now();
  name = {std::string(fields.last_text()), true};
}

void Machine::apply_exec(std::int32_t pid, Moment time) {
  Process& process = processes_[pid];
  process.before_exec.from(span_start(time)) = process.maps.now();
  process.maps.from(span_start(time)) = {};
  process.image = {.started = time.time};
  // perf's start-up records have no time, and tell of programs whose threads still run.
  if (time.time != 0) process.born = ++nr_images_;
  lookahead_.pass(pid, time.time);
  jit_loads_.close(pid);
}

void Machine::apply_fork(const Record& record, Moment time) {
  Cursor fields = record.fields();
  const std::int32_t pid = fields.i32();
  const std::int32_t parent_pid = fields.i32();
  const std::int32_t tid = fields.i32();
  const Name inherited = thread(parent_pid, fields.i32()).names.now();
  Thread& child = thread(pid, tid);
  child.exit_epoch = kRunning;
  child.born = nr_images_;
  child.names.from(span_start(time)) = inherited.is_given ? inherited : first_name(tid);
  if (pid == parent_pid || pid != tid) return;

  const bool was_running = (record.misc & PERF_RECORD_MISC_FORK_EXEC) != 0;
  const Maps maps = was_running ? Maps() : processes_[parent_pid].maps.now();
  const Image image = was_running ? Image() : processes_[parent_pid].image;
  Process& process = processes_[pid];
  if (!was_running && time.time != 0) process.born = ++nr_images_;
  process.maps.from(span_start(time)) = maps;
  if (process.before_exec.now().version() != 0) process.before_exec.from(span_start(time)) = {};
  process.image = {.text = image.text, .program = image.program, .started = was_running ? 0 : time.time};
  jit_loads_.close(pid);
  if (image.jit || image.inherited_jit) inherit_jit(pid, image, record);
}

Dso Machine::jit_of(const Image& image, const SharedDso& seen) {
  Dso dso = *seen;
  if (!dso.jit.lineage[0].start_since_boot) dsos_.date_jit(dso, image.started);
  if (!image.inherited_jit) return dso;
  const std::vector<JitProcess>& known = (*image.inherited_jit)->jit.lineage;
  dso.jit.lineage.insert(dso.jit.lineage.end(), known.begin() + 1, known.end());
  return dso;
}

// A child may compile other code than its parent into the memory that they have both. As in perf, that memory
// keeps the parent's name.
void Machine::inherit_jit(std::int32_t pid, const Image& parent, const Record& record) {
  constexpr std::size_t kMostAncestors = 7;
  Process& process = processes_[pid];
  const SharedDso seen = identify({.path = "//anon", .pid = pid}, {process.image.started}, record);
  const Dso& inherited = **(parent.jit ? parent.jit : parent.inherited_jit);
  Dso dso = jit_of(process.image, seen);
  dso.name = inherited.name;
  for (JitProcess ancestor : inherited.jit.lineage) {
    ancestor.ended_at.reset();  // The child may go on writing to that map.
    if (dso.jit.lineage.size() <= kMostAncestors) dso.jit.lineage.push_back(ancestor);
  }
  const SharedDso& own = process.image.inherited_jit.emplace(std::move(dso), seen.hold());
  if (parent.has_jitdump) own.add_hint(SharedDso::kHasJitdump);
  process.maps.now().inherit_jit(own);
}

void Machine::apply_mmap(const Record& record, Moment time) {
  const MmapRecord mmap(record);
  Mapping mapping = mmap.mapping;
  if (mapping.mode == Mode::kernel) add_kernel_mapping(mapping, time);
  if (!mmap.is_of_user()) return;
  Process& process = processes_[mapping.pid];
  Image& image = process.image;
  const bool is_text = image.text.take(mapping);
  SharedDso dso = identify(mmap.mapping, {time.time, is_text && !image.program}, record);
  if (dso->kind == DsoKind::jit) dso = image.jit ? *image.jit : SharedDso(jit_of(image, dso), dso.hold());
  if (image.has_vdso && process.before_exec.now().version() != 0)
    process.before_exec.from(span_start(time)) = {};
  image.has_vdso |= dso->kind == DsoKind::vdso;
  Maps& maps = process.maps.from(span_start(time));
  if (is_text) {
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

void Machine::apply_ksymbol(const Record& record, Moment time) {
  Cursor fields = record.fields();
  const std::uint64_t start = fields.u64(), size = fields.u32();
  fields.take(2);  // type
  const bool is_unloaded = (fields.u16() & PERF_RECORD_KSYMBOL_FLAGS_UNREGISTER) != 0;
  const Map map = is_unloaded ? unloaded_map(start, start + size)
                              : ksymbol_map(start, start + size, std::string(fields.last_text()));
  if (is_unloaded) module_starts_.erase(start);
  if (!has_kernel_map_) early_modules_.push_back(map);
  kernel_.from(span_start(time)).insert(map);
}

void Machine::add_kernel_mapping(const Mapping& mapping, Moment time) {
  if (!mapping.path.starts_with('/') && !mapping.path.starts_with('[')) return;
  Map map = map_of(mapping, dsos_.identify(mapping, {}));
  Maps& maps = kernel_.from(span_start(time));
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

}  // namespace PERFHIST_NAMESPACE::read::perf
