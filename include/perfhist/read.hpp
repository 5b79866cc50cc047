#pragma once
// Part of perfhist::io, not of the header-only core.
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "perfhist/evlist.hpp"
#include "perfhist/status.hpp"

namespace PERFHIST_NAMESPACE {

/// Both ends are inclusive, in nanoseconds.
struct TimeRange {
  std::uint64_t start = 0;
  std::uint64_t end = UINT64_MAX;
  /// The ends are billionths of the way from the first sample to the last. `end` is then exclusive, unless
  /// it is the last sample's.
  bool relative = false;
};

/// Something that a profile says about itself. Its texts last for one call.
struct Fact {
  enum class Kind : std::uint8_t {
    header,   ///< `name` and `text`, such as the host name.
    records,  ///< There are `count` records of the type `name`: of the event `text`, or if that is empty in
              ///< all.
  };
  Kind kind = Kind::header;
  std::string name = {};
  std::string text = {};
  std::uint64_t count = 0;
};

/// Whether a perf.data is read as the one event "wall": each thread's running and waiting time, in
/// nanoseconds, with its `ThreadState` as a label. A sample is one span of that time. If the recording has
/// `sched:sched_waking`, each wait also has its `Waker` as a label.
enum class Wall : std::uint8_t {
  no,
  yes,          ///< It must have switches or off-CPU samples. Another format must have that event.
  if_recorded,  ///< If it has switch records, or `sched:sched_switch` of whole CPUs.
};

struct ReadOptions {
  std::vector<TimeRange> times = {};  ///< If there are any, only samples in one of them are added.
  /// Called often, with units of work done and in all; `total` is 0 if unknown. False cancels.
  std::function<bool(std::uint64_t done, std::uint64_t total)> progress = {};
  /// Told each fact. False cancels.
  std::function<bool(const Fact&)> describe = {};
  bool header_only = false;  ///< Add no samples.
  /// A sample's weight is its period, and its memory access becomes labels. Events with no such data are left
  /// out.
  bool mem_mode = false;
  /// With more than one thread, load symbols while reading, and for unwound stacks debug information.
  bool preload = false;
  Wall wall = Wall::no;
  /// If there are any, only these events get samples. `cycles` also names `cycles:u` and `cycles/freq=99/`.
  std::vector<std::string> events = {};
  /// The fields of tracepoints to decode, each as FIELD or EVENT.FIELD. A field becomes the label, and the
  /// sort key, "field:" and its name.
  std::vector<std::string> fields = {};
  /// A field that is a number, to take for the period. Events that lack it are left out.
  std::string weight = {};
  /// The command name of a shell that only started the program. Wall time leaves out its waits, but for those
  /// that wake-ups lead on from. The recording is then taken to have no pauses.
  std::string launcher = {};
};

/// Adds the samples of a profile, whose format is told from its content; `-` is standard input. An event
/// joins the evsel of its name and unit, or gets a new one. After a failure, the samples that came before it
/// are kept.
Status read_profile(Evlist& evlist, const std::string& path, const ReadOptions& options = {});

/// The same for a profile in memory.
Status read_profile_bytes(Evlist& evlist, std::string_view bytes, const ReadOptions& options = {});

/// Adds the spans of a file of Chrome's trace-event JSON, as `Evlist::add_spans` does. Read the samples
/// first: it then fails if the two hardly overlap. After a failure, the spans that came before it are kept.
Status read_spans(Evlist& evlist, const std::string& path);

/// Adds the code that a running process has mapped, from /proc, as `Evlist::add_mapping` does. A `pid` of 0
/// is this process, for samples whose pid is 0. If the evlist has no kernel mapping, it gets those of the
/// running kernel, and each later call takes in the changes that a `proc::KernelWatcher` finds.
Status read_mappings(Evlist& evlist, std::int32_t pid);

/// Reads perf's pipe layout, as `perf record -o -` writes it. Its calls write the evlist.
class Reader {
 public:
  virtual ~Reader() = default;

  /// Takes the next bytes, in pieces of any size. Records are put in time order: each FINISHED_ROUND record
  /// adds those that are no later than the newest before the previous one. After a failure, the reader only
  /// repeats it. Each call brings the lost samples and the warnings up to date. A kind of warning comes once,
  /// with no figures in its text; its `count` and `total` change.
  virtual Status feed(std::string_view bytes) = 0;

  /// Ends the input and adds what was held back. Fails if it ends inside a record.
  virtual Status finish() = 0;
};

/// The evlist must outlive the reader.
Result<std::unique_ptr<Reader>> create_reader(Evlist& evlist, const ReadOptions& options = {});

/// A profile that is added to an evlist one window of time after another.
class Replay {
 public:
  virtual ~Replay() = default;

  virtual std::uint64_t nr_windows_left() const = 0;

  /// Adds the next window, which may be empty. For a truncated profile, adding the last one says so.
  virtual Status next() = 0;
};

/// Windows are `window` nanoseconds long, from the first sample. The replay holds 40 bytes for each sample.
/// The evlist gets its events at once, and must outlive the replay.
Result<std::unique_ptr<Replay>> create_replay(Evlist& evlist, const std::string& path, std::uint64_t window,
                                              const ReadOptions& options = {});

}  // namespace PERFHIST_NAMESPACE
