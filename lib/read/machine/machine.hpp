#pragma once
#include <cstdint>
#include <functional>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "read/base/program_text.hpp"
#include "read/machine/history.hpp"
#include "read/machine/jit_loads.hpp"
#include "read/machine/recorded_dsos.hpp"
#include "read/records/mmap_record.hpp"

namespace PERFHIST_NAMESPACE::read::perf {

/// The threads and maps of a recording. `FileMachine` and `StreamMachine` decide how much of the past is
/// kept.
class Machine {
 public:
  struct Task {
    std::string_view comm;
    const Maps* maps;
    const Maps* kernel_maps;
  };

  Machine(const Machine&) = delete;
  Machine& operator=(const Machine&) = delete;
  virtual ~Machine() = default;

  Environment& environment() { return environment_; }
  JitLoads& jit_loads() { return jit_loads_; }
  /// Maps what jitdumps have up to `time`. The other calls do so as their times advance.
  void load_code_until(std::uint64_t time);

  /// Whether `apply` has a use for records of this type.
  static bool follows(std::uint32_t type);

  /// For each record that `apply` will get, as early as it is known.
  void preview(const Record& record, std::uint64_t time) {
    environment_.note_time(time);
    lookahead_.note(record, time, !environment_.is_live);
  }

  /// Records must come in time order.
  void apply(const Record& record, Moment time);

  /// The result lasts until the next `apply`.
  Task task_at(std::int32_t pid, std::int32_t tid, Moment time);

  /// For the task that `task_at` last gave: its old program's maps if it may be inside an exec, or else null.
  const Maps* maps_before_exec(Moment time) const {
    const Maps& old = last_.process->before_exec.at(time);
    return old.version() != 0 ? &old : nullptr;
  }

  const Maps& kernel_maps_at(Moment time) const { return kernel_.at(time); }

  /// The latest process of a thread. One that is not known is taken for a process of its own.
  std::int32_t pid_of(std::int32_t tid) const {
    const auto found = threads_.find(tid);
    return found != threads_.end() ? found->second.pid : tid;
  }
  bool has_thread(std::int32_t tid) const { return threads_.contains(tid); }
  bool has_thread(std::int32_t pid, std::int32_t tid) const {
    const auto found = threads_.find(tid);
    return found != threads_.end() && found->second.pid == pid;
  }

  /// Calls `visit(pid, tid, comm)` for each thread that `task_at` was asked about, with its last name.
  template <typename Visit>
  void for_each_sampled_thread(const Visit& visit) {
    for (auto& [tid, thread] : threads_) {
      if (thread.is_sampled) visit(thread.pid, tid, thread.names.now().text);
    }
  }

 protected:
  explicit Machine(Destination& destination)
      : dsos_(environment_, lookahead_, destination.objects()),
        jit_loads_(destination, environment_),
        has_symbol_(destination.objects() != nullptr ? destination.objects()->symbol_test() : nullptr),
        may_assume_kernel_(destination.objects() != nullptr &&
                           destination.objects()->knows_kernel_addresses()) {
    environment_.is_live = destination.is_live();
  }

  const History<Maps>& history_of(std::int32_t pid) const { return process_of(pid).maps; }
  RecordedDsos& recorded_dsos() { return dsos_; }
  const Lookahead& lookahead() const { return lookahead_; }
  std::size_t nr_threads() const { return threads_.size(); }

  /// The mark goes if the id is used again.
  void mark_exit(std::int32_t tid, std::uint64_t epoch);
  /// Forgets the threads that exited before `epoch`, and the processes that have no thread left.
  /// Threads that an exec or a new process of their pid has ended count as exited at `epoch`.
  void forget_exited(std::uint64_t epoch);

  /// What tells whether a thread has ended with no record.
  struct Silence {
    bool is_broken = true;   ///< Each record or sample of the thread sets it.
    bool is_absent = false;  ///< The system did not know the thread at `since`.
    std::uint64_t since = 0;
  };
  /// For each thread that is not marked as exited. `visit` may call `mark_exit`.
  void for_each_running(const std::function<void(std::int32_t tid, Silence&)>& visit);

 private:
  static constexpr std::uint64_t kRunning = UINT64_MAX;

  struct Name {
    std::string text;
    bool is_given = false;  // If not, it is `:TID`.
  };
  struct Thread {
    History<Name> names;
    std::int32_t pid = -1;
    bool is_sampled = false;
    std::uint64_t exit_epoch = kRunning;
    std::uint64_t born = 0;  // `nr_images_` when it was forked or first seen.
    Silence silence;
  };
  /// What is known of a process since its last exec.
  struct Image {
    ProgramText text = {};
    std::optional<SharedDso> program = {}, jit = {};
    std::optional<SharedDso> inherited_jit = {};  // The anonymous code that it was forked with.
    std::uint64_t started = 0;                    // When it was forked or exec'd, if that was recorded.
    bool has_jitdump = false;
    bool has_vdso = false;  // That is the last mapping that an exec makes.
  };
  struct Process {
    History<Maps> maps, before_exec;
    Image image;
    std::uint64_t born = 0;  // `nr_images_` after its last exec or fork.
  };

  /// The moment that a change at `time` is kept under. Changes under one moment overwrite each other.
  virtual Moment span_start(Moment time) const = 0;
  /// The object behind a process's mapping, which `record` has caused.
  virtual SharedDso identify(const Mapping& mapping, Mapped mapped, const Record& record) = 0;
  virtual void apply_exit(const Record& record, Moment time) = 0;

  const Process& process_of(std::int32_t pid) const {
    const auto found = processes_.find(pid);
    return found != processes_.end() ? found->second : no_process_;
  }
  static Name first_name(std::int32_t tid);
  Thread& thread(std::int32_t pid, std::int32_t tid);
  void apply_comm(const Record& record, Moment time);
  void apply_exec(std::int32_t pid, Moment time);
  void apply_fork(const Record& record, Moment time);
  void apply_mmap(const Record& record, Moment time);
  /// The object of a process's anonymous code, of which `seen` is what one mapping says.
  Dso jit_of(const Image& image, const SharedDso& seen);
  void inherit_jit(std::int32_t pid, const Image& parent, const Record& record);
  void note_jit(Image& image, const Mapping& mapping, const SharedDso& dso, Moment time);
  void apply_ksymbol(const Record& record, Moment time);
  void add_kernel_mapping(const Mapping& mapping, Moment time);

  Environment environment_;
  Lookahead lookahead_;
  RecordedDsos dsos_;
  JitLoads jit_loads_;
  SymbolTest has_symbol_;
  bool may_assume_kernel_;
  std::unordered_map<std::int32_t, Thread> threads_;
  std::unordered_map<std::int32_t, Process> processes_;
  Process no_process_;
  std::uint64_t nr_images_ = 0;  // Execs and forks of processes so far.
  History<Maps> kernel_;
  bool has_kernel_map_ = false;
  std::set<std::uint64_t> module_starts_;
  std::vector<Map> early_modules_;  // Those that came before the kernel's map.

  struct LastTask {  // Samples come in runs of one thread.
    std::int32_t pid = 0;
    std::int32_t tid = 0;
    Thread* thread = nullptr;
    const Process* process = nullptr;
  } last_;
};

}  // namespace PERFHIST_NAMESPACE::read::perf
