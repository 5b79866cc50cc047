#pragma once
#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "read/base/history.hpp"
#include "read/base/program_text.hpp"
#include "read/perf/jit_loads.hpp"
#include "read/records/record.hpp"

namespace PERFHIST_NAMESPACE::read::perf {

/// An MMAP or MMAP2 record. It cannot be copied, as the mapping points into it.
struct MmapRecord {
  explicit MmapRecord(const Record& record);
  MmapRecord(const MmapRecord&) = delete;
  MmapRecord& operator=(const MmapRecord&) = delete;

  Mapping mapping;
  std::string build_id;
  std::uint64_t generation = 0;
};

/// The threads and maps of a recording. With history, it can be told all their changes first, and then be
/// asked about samples in any order.
class Machine {
 public:
  struct Task {
    std::string_view comm;
    const Maps* maps;
    const Maps* kernel_maps;
  };

  Machine(Destination& destination, const Environment& environment, bool keep_history)
      : environment_(environment),
        keep_history_(keep_history),
        live_(destination.is_live() ? destination.objects() : nullptr),
        jit_loads_(destination, environment),
        may_assume_kernel_(destination.objects() != nullptr &&
                           destination.objects()->knows_kernel_addresses()) {}

  JitLoads& jit_loads() { return jit_loads_; }
  /// Maps what jitdumps have up to `time`. The other calls do so as their times advance.
  void load_code_until(std::uint64_t time);

  /// Holds the file of a mapping now, though its record must wait for its turn. `time` is the record's, and
  /// `newest` the latest in the stream so far.
  void prefetch_row(const Record& record, std::uint64_t time, std::uint64_t newest);
  bool wants_to_foresee(std::uint32_t type) const {
    return live_ != nullptr && (type == PERF_RECORD_MMAP || type == PERF_RECORD_MMAP2);
  }

  /// Whether `apply` has a use for records of this type.
  static bool follows(std::uint32_t type);

  /// Records must come in time order.
  void apply(const Record& record, Moment time);

  /// The result lasts until the next `apply`.
  Task task_at(std::int32_t pid, std::int32_t tid, Moment time);

  /// With history, and once all records are applied, any thread may call this beside `task_at`.
  const Maps& maps_at(std::int32_t pid, Moment time) const { return history_of(pid).at(time); }
  const Maps& kernel_maps_at(Moment time) const { return kernel_.at(time); }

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

 private:
  struct Name {
    std::string text;
    bool is_given = false;  // If not, it is `:TID`.
  };
  struct Thread {
    History<Name> names;
    std::int32_t pid = -1;
    bool is_sampled = false;
    std::uint64_t exited_before_sweep = UINT64_MAX;
  };
  /// What is known of a process since its last exec.
  struct Image {
    ProgramText text;
    std::optional<SharedDso> program, jit;
    bool has_jitdump = false;
  };
  struct Process {
    History<Maps> maps;
    Image image;
  };
  struct DsoHash {
    std::size_t operator()(const SharedDso& dso) const { return dso.hash(); }
  };

  const History<Maps>& history_of(std::int32_t pid) const {
    const auto found = processes_.find(pid);
    return found != processes_.end() ? found->second.maps : no_maps_;
  }
  static Name first_name(std::int32_t tid);
  Thread& thread(std::int32_t pid, std::int32_t tid);
  void apply_exit(const Record& record, Moment time);
  void sweep();
  void apply_comm(const Record& record, Moment time);
  void apply_fork(const Record& record, Moment time);
  void apply_mmap(const Record& record, Moment time);
  void note_jit(Image& image, const Mapping& mapping, const SharedDso& dso, Moment time);
  void apply_ksymbol(const Record& record, Moment time);
  void add_kernel_mapping(const Mapping& mapping, Moment time);
  SharedDso identify(const Mapping& mapping, std::uint64_t generation);
  SharedDso identify_live(const MmapRecord& mmap, std::int64_t mapped_by);
  SharedDso with_listed_build_id(Dso dso);

  const Environment& environment_;
  bool keep_history_;
  ObjectSource* live_;  // Null unless the processes may still be running, so that their files should be held.
  JitLoads jit_loads_;
  bool may_assume_kernel_;
  std::map<std::uint64_t, SharedDso> foreseen_;  // By the record's serial.
  std::unordered_map<std::string, std::vector<SharedDso>>
      listed_;  // The files that had each path with a listed build id.
  std::uint64_t time_of_sweep_ = 0;
  std::unordered_map<std::int32_t, Thread> threads_;
  std::unordered_map<std::int32_t, Process> processes_;
  History<Maps> kernel_, no_maps_;
  bool has_kernel_map_ = false;
  std::set<std::uint64_t> module_starts_;
  std::vector<Map> early_modules_;  // Those that came before the kernel's map.
  std::unordered_set<SharedDso, DsoHash> dsos_;
  std::size_t exits_since_sweep_ = 0;
  std::uint64_t nr_sweeps_ = 0;

  struct LastTask {  // Samples come in runs of one thread.
    std::int32_t pid = 0;
    std::int32_t tid = 0;
    Thread* thread = nullptr;
    const History<Maps>* process = nullptr;
  } last_;
};

}  // namespace PERFHIST_NAMESPACE::read::perf
