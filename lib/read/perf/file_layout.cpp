// Reads the file and directory layouts in two passes. The first sorts the few records that describe threads
// and maps; the second takes samples as they lie and looks their context up by time. So no sample is ever
// queued. In both, threads take pieces of the file through a `Pipeline`.
#include "read/perf/file_layout.hpp"

#include <unistd.h>

#include <algorithm>
#include <optional>
#include <vector>

#include "read/perf/file_header.hpp"
#include "read/perf/file_parts.hpp"
#include "read/perf/file_session.hpp"
#include "read/records/record_queue.hpp"

namespace PERFHIST_NAMESPACE::read::perf {
namespace {

class FileReader {
 public:
  FileReader(Input& input, Destination& destination)
      : destination_(destination),
        header_(read_file_header(input, session_)),
        parts_(input, header_, stack_samples().value_or(StackSamples()), destination, preloading_.pool) {
    if (session_.environment().is_directory && input.folder().empty()) {
      fail(ErrorCode::format,
           "it is part of a recording of `perf record --threads`; name the folder that it is in");
    }
    Environment& environment = session_.environment();
    environment.folder = input.location();
    if (const std::string copy = environment.folder + "/kcore_dir/kallsyms";
        environment.is_in_folder && access(copy.c_str(), F_OK) == 0)
      environment.kallsyms = copy;
    session_.set_input_size(parts_.size());
  }

  void read() {
    if (!destination_.options().header_only) {
      follow_machine();
      session_.open_evsels();
      if (unwinds()) preload_sampled_objects();
      destination_.in_batches([&] { add_samples(); });
      destination_.in_batches([&] { session_.add_wall_time(); });
    }
    preloading_.pool.finish();  // The workers must end before this call does.
    session_.finish();
    if (unwinds()) destination_.collect_object_warnings();
    check(parts_.failure);
    check(header_.flaw);
  }

 private:
  /// The first pass's share of the progress. It decodes no sample.
  static constexpr double kFirstPassCost = 0.125;
  /// Most unwinds end within this many bytes of a stack, so they need no second read.
  static constexpr std::uint32_t kUsualStack = 2048;
  /// A hot object is hit by one record in so many too, and shows among the first probes.
  static constexpr std::size_t kRecordsPerProbe = 32, kMostProbes = 1024;
  /// The read must wait for what it starts to load, so the last pieces leave that to the snapshot.
  static constexpr double kPreloadingShare = 15.0 / 16;
  /// Compressed records could otherwise fill the memory from a small file.
  static constexpr std::uint64_t kQueueAllowance = std::uint64_t{64} << 20, kMostExpansion = 64;

  /// The serial stages of the pipeline.
  enum Stage : std::uint8_t { kDecode, kLocate, kCount };

  /// A sample of the first pass, which tells an object to preload. Its views point nowhere.
  struct Probe {
    SampleFields fields;
    Record record;
  };

  void follow_machine() {
    Events& events = session_.events();
    RecordQueue queue;
    const bool needs_span = destination_.needs_time_span();
    std::uint64_t first = UINT64_MAX, last = 0;
    const bool wants_probes = unwinds() && preloading_.pool.has_workers();
    const auto visit = [&](const Record& record) {
      session_.count(record);
      if (needs_span && session_.is_in_time_span(record) && events.time_of(record) < kFirstFakeTime) {
        first = std::min(first, events.time_of(record));
        last = std::max(last, events.time_of(record));
      }
      if (record.type == PERF_RECORD_SAMPLE) {
        if (wants_probes && record.serial % kRecordsPerProbe == 0) probe(record);
        return;
      }
      if (Machine::follows(record.type)) {
        if (queue.bytes() > std::max(kQueueAllowance, kMostExpansion * parts_.size()))
          fail(ErrorCode::limit,
               "its mappings and threads expand past the limit of 64 MiB, or 64 times the file");
        const std::uint64_t time = events.has_times() ? events.time_of(record) : 0;
        queue.push(record, time);
        machine_.preview(record, time);
      } else {
        session_.note(record);
      }
    };
    // A host's callback must run on its own thread.
    parts_.scan({.nr_workers = destination_.options().describe ? 1 : nr_workers(),
                 .cost = kFirstPassCost,
                 .process = [&](const FileParts::Piece& piece) {
                   piece.feed(visit);
                   piece.job.leave(kDecode);
                 }});
    destination_.set_time_span(std::min(first, last), last);
    const Status status = queue.release(
        UINT64_MAX, [&](const Record& record, std::uint64_t time) { session_.apply(record, time); });
    if (!status.ok()) parts_.failure = status;
    machine_.load_code_until(UINT64_MAX);
  }

  /// The fields that a probe needs come first, so a hole never covers them.
  void probe(const Record& record) {
    if (probes_.size() == kMostProbes) return;
    unless_damaged([&] {
      if (const Event* event = session_.events().owner_of(record))
        probes_.push_back({parse_sample(event->attr, record), record});
    });
  }

  /// Unwinding needs an object's tables at once, so it would load them one after the other. The kernel's can
  /// wait.
  void preload_sampled_objects() {
    std::ranges::partition(probes_, [](const Probe& probe) { return probe.record.mode() == Mode::user; });
    for (const Probe& probe : probes_) {
      if (const Map* map = session_.map_of(probe.fields, probe.record))
        destination_.objects()->preload(map->dso, Resolution::symbol, preloading_.pool);
    }
    for (const Probe& probe : probes_) {
      if (const Map* map = session_.map_of(probe.fields, probe.record);
          map != nullptr && destination_.options().preload)
        destination_.objects()->preload(map->dso, Resolution::line, preloading_.pool);
    }
  }

  void add_samples() {
    // Mem mode names the addresses of data as it decodes. Branches are counted as they are decoded, so other
    // workers would only wait.
    const bool is_one_stage = destination_.options().mem_mode || (counts_branches() && !unwinds());
    const std::size_t nr_workers = is_one_stage ? 1 : this->nr_workers();
    std::vector<SampleBatch> batches(nr_workers, destination_.new_batch());
    std::vector<std::optional<Unwinder>> unwinders(nr_workers);
    std::vector<UnwoundSamples> unwound(Pipeline::nr_buffers(nr_workers));
    // Unwound stacks are shown with their inlined frames.
    const Resolution resolution = unwinds() ? Resolution::line : Resolution::symbol;
    const auto read_ahead = [&](const Pipeline::Job& job, const Record& record, Hole* hole) {
      if (record.type == PERF_RECORD_SAMPLE)
        unless_damaged(
            [&] { session_.read_ahead(record, hole, unwinders[job.worker], unwound[job.buffer]); });
    };
    parts_.scan({.nr_workers = nr_workers,
                 .cost = 1 - kFirstPassCost,
                 .stack_ahead = unwinds() ? kUsualStack : 0,
                 .start = [&](const Pipeline::Job& job) { unwound[job.buffer].clear(); },
                 .read_ahead = read_ahead,
                 .process =
                     [&](const FileParts::Piece& piece) {
                       add_piece(piece, unwound[piece.job.buffer], batches[piece.job.worker], resolution);
                     }});
  }

  void add_piece(const FileParts::Piece& piece, UnwoundSamples& unwound, SampleBatch& batch,
                 Resolution resolution) {
    const Pipeline::Job& job = piece.job;
    batch.clear();
    destination_.hold_in(batch, [&job] { job.enter(kCount); });
    try {
      piece.feed([&](const Record& record) {
        record.type == PERF_RECORD_SAMPLE ? session_.add_sample(record, unwound) : session_.clock(record);
      });
    } catch (...) {
      destination_.catch_up();
      throw;
    }
    job.leave(kDecode);

    job.enter(kLocate);
    batch.locate();
    if (destination_.options().preload &&
        static_cast<double>(job.piece) < kPreloadingShare * static_cast<double>(piece.scan.nr_pieces())) {
      const std::lock_guard lock(session_.objects_mutex());
      destination_.preload(resolution, preloading_);
    }
    job.leave(kLocate);

    job.enter(kCount);
    batch.count();
    job.leave(kCount);
  }

  /// For work ahead of a record's turn. Its damage is reported when that comes.
  template <typename Work>
  static void unless_damaged(const Work& work) {
    try {
      work();
    } catch (const ReadError& error) {
      if (error.status.code() != ErrorCode::format) throw;
    }
  }

  /// Those of the first event that has any.
  std::optional<StackSamples> stack_samples() {
    for (const Event& event : session_.events().all()) {
      const auto has = [&](std::uint64_t field) { return event.attr.samples(field) ? 1U : 0U; };
      const std::uint32_t time_word =
          1 + has(PERF_SAMPLE_IDENTIFIER) + has(PERF_SAMPLE_IP) + has(PERF_SAMPLE_TID);
      if (event.attr.samples(PERF_SAMPLE_STACK_USER))
        return StackSamples{event.attr.sample_stack_user, 8 * time_word * has(PERF_SAMPLE_TIME)};
    }
    return std::nullopt;
  }

  bool unwinds() {
    return destination_.keeps(dimension::callchain) && destination_.objects() != nullptr && stack_samples();
  }

  bool counts_branches() {
    const auto has_branches = [](const Event& event) {
      return event.attr.samples(PERF_SAMPLE_BRANCH_STACK) &&
             (event.attr.branch_sample_type & PERF_SAMPLE_BRANCH_CALL_STACK) == 0;
    };
    return std::ranges::any_of(session_.events().all(), has_branches);
  }

  /// Only unwinding has work for more threads than there are stages.
  std::size_t nr_workers() {
    const auto has_registers = [](const Event& event) { return event.attr.samples(PERF_SAMPLE_REGS_USER); };
    const ObjectSource* objects = destination_.objects();
    if (objects != nullptr && !objects->allows_workers() &&
        std::ranges::any_of(session_.events().all(), has_registers))
      return 1;
    return std::min(preloading_.pool.max_threads(), unwinds() ? SIZE_MAX : Pipeline::kMostStages);
  }

  Destination& destination_;
  FileMachine machine_{destination_};
  FileSession session_{destination_, machine_};
  FileHeader header_;
  std::vector<Probe> probes_;
  Preloading preloading_ = destination_.start_preloading();
  FileParts parts_;
};

}  // namespace

void read_file_layout(Input& input, Destination& destination) { FileReader(input, destination).read(); }

}  // namespace PERFHIST_NAMESPACE::read::perf
