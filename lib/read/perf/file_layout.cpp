// Reads the file and directory layouts in two passes. The first sorts the few records that describe threads
// and maps; the second takes samples as they lie and looks their context up by time. So no sample is ever
// queued. In both, threads carry pieces of the file through a `Relay`.
#include "read/perf/file_layout.hpp"

#include <unistd.h>

#include <algorithm>
#include <optional>
#include <thread>
#include <vector>

#include "read/base/relay.hpp"
#include "read/perf/file_header.hpp"
#include "read/records/file_scan.hpp"
#include "read/records/record_queue.hpp"

namespace PERFHIST_NAMESPACE::read::perf {
namespace {

class FileReader {
 public:
  FileReader(Input& input, Destination& destination)
      : input_(input),
        destination_(destination),
        session_(destination, true),
        header_(read_file_header(input, session_)) {
    parts_.push_back({"", header_.data_begin, header_.data_end});
    // Each thread of `perf record --threads` wrote a file of bare records.
    for (std::string name;
         !input.folder().empty() &&
         access(path_of(name = "data." + std::to_string(parts_.size() - 1)).c_str(), F_OK) == 0;) {
      parts_.push_back({name, 0, Input(path_of(name)).size()});
    }
    if (session_.environment().is_directory && input.folder().empty()) {
      fail(ErrorCode::format,
           "it is part of a recording of `perf record --threads`; name the folder that it is in");
    }
    Environment& environment = session_.environment();
    environment.folder = input.location();
    if (const std::string copy = environment.folder + "/kcore_dir/kallsyms";
        environment.is_in_folder && access(copy.c_str(), F_OK) == 0)
      environment.kallsyms = copy;
    for (const Part& part : parts_) total_ += part.end - part.begin;
    session_.set_input_size(total_);
  }

  void read() {
    if (!destination_.options().header_only) {
      follow_machine();
      session_.open_evsels();
      if (unwinds()) preload_sampled_objects();
      destination_.in_batches([&] { add_samples(); });
      destination_.in_batches([&] { session_.add_wall_time(); });
    }
    preloading_.crew.finish();  // The helpers must end before this call does.
    session_.finish();
    if (unwinds()) destination_.collect_object_warnings();
    check(failure_);
    check(header_.flaw);
  }

 private:
  static constexpr double kFirstPassCost = 0.125;
  static constexpr std::uint32_t kUsualStack = 2048;
  /// The steps that take pieces in order.
  enum Step : std::uint8_t { kDecode, kLocate, kCount };

  struct Part {
    std::string name;  // Empty for the file with the header.
    std::uint64_t begin, end;
    std::uint64_t bad_serial = UINT64_MAX;  // The first bad record. Those before it are still read.
    std::vector<PieceStart> starts = {};
  };

  /// A sample of the first pass. Its views point nowhere.
  struct Probe {
    SampleFields fields;
    Record record;
  };

  struct Stop {};

  std::string path_of(const std::string& name) const { return input_.folder() + "/" + name; }

  void follow_machine() {
    Events& events = session_.events();
    RecordQueue queue;
    const bool needs_span = destination_.needs_time_span();
    std::uint64_t first = UINT64_MAX, last = 0;
    const bool wants_probes = unwinds() && preloading_.crew.has_helpers();
    const auto visit = [&](const Record& record) {
      session_.count(record);
      if (needs_span && session_.is_in_time_span(record) && events.time_of(record) < kFirstFakeTime) {
        first = std::min(first, events.time_of(record));
        last = std::max(last, events.time_of(record));
      }
      if (record.type == PERF_RECORD_SAMPLE) {
        if (wants_probes && record.serial % 32 == 0) probe(record);
        return;
      }
      if (session_.follows(record.type)) {
        if (queue.bytes() > std::max(std::uint64_t{64} << 20, 64 * total_))
          fail(ErrorCode::limit,
               "its mappings and threads expand past the limit of 64 MiB, or 64 times the file");
        queue.push(record, events.has_times() ? events.time_of(record) : 0);
      } else {
        session_.note(record);
      }
    };
    // A host's callback must run on its own thread.
    scan_parts(0, kFirstPassCost, destination_.options().describe ? 1 : nr_lanes(),
               [&](FileScan& scan, const Part& part, const Relay::Leg& leg) {
                 scan.load(leg.lane, leg.piece, 0, nullptr);
                 leg.enter(kDecode);
                 feed(scan, part, leg, visit);
                 leg.leave(kDecode);
               });
    destination_.set_time_span(std::min(first, last), last);
    const Status status = queue.release(
        UINT64_MAX, [&](const Record& record, std::uint64_t time) { session_.follow(record, time); });
    if (!status.ok()) failure_ = status;
    session_.machine().load_code_until(UINT64_MAX);
  }

  /// The fields that a probe needs come first, so a hole never covers them.
  void probe(const Record& record) {
    constexpr std::size_t kMostProbes = 1024;
    if (probes_.size() == kMostProbes) return;
    unless_damaged([&] {
      if (const Event* event = session_.events().owner_of(record))
        probes_.push_back({parse_sample(event->attr, record), record});
    });
  }

  /// Unwinding needs an object's tables at once, so it would load them one after the other. The kernel's can
  /// wait.
  void preload_sampled_objects() {
    std::ranges::stable_partition(probes_,
                                  [](const Probe& probe) { return probe.record.mode() == Mode::user; });
    for (const Probe& probe : probes_) {
      if (const Map* map = session_.map_of(probe.fields, probe.record))
        destination_.objects()->preload(map->dso, Resolution::symbol, preloading_.crew);
    }
    for (const Probe& probe : probes_) {
      if (const Map* map = session_.map_of(probe.fields, probe.record);
          map != nullptr && destination_.options().preload)
        destination_.objects()->preload(map->dso, Resolution::line, preloading_.crew);
    }
  }

  void add_samples() {
    struct Lane {
      SampleBatch batch;
      UnwoundStacks stacks = {};
    };
    // Mem mode names the addresses of data as it decodes.
    const std::size_t nr_lanes = destination_.options().mem_mode ? 1 : this->nr_lanes();
    std::deque<Lane> lanes;
    while (lanes.size() < nr_lanes) lanes.push_back({destination_.new_batch()});
    // Unwound stacks are shown with their inlined frames.
    const Resolution resolution = unwinds() ? Resolution::line : Resolution::symbol;
    const std::uint32_t stack_ahead = unwinds() ? kUsualStack : 0;
    scan_parts(kFirstPassCost, 1 - kFirstPassCost, nr_lanes,
               [&](FileScan& scan, const Part& part, const Relay::Leg& leg) {
                 Lane& lane = lanes[leg.lane];
                 lane.batch.clear();
                 lane.stacks.clear();
                 scan.load(leg.lane, leg.piece, stack_ahead, [&](const Record& record, Hole* hole) {
                   if (record.type == PERF_RECORD_SAMPLE && record.serial < part.bad_serial)
                     unless_damaged([&] { session_.read_ahead(record, hole, lane.stacks); });
                 });

                 leg.enter(kDecode);
                 destination_.hold_in(lane.batch, [&leg] { leg.enter(kCount); });
                 try {
                   feed(scan, part, leg, [&](const Record& record) {
                     if (record.type != PERF_RECORD_SAMPLE) return session_.clock(record);
                     const std::optional<UnwoundStacks::Stack> unwound = lane.stacks.of(record);
                     session_.add_sample(record, unwound ? &*unwound : nullptr);
                   });
                 } catch (...) {
                   destination_.catch_up();
                   throw;
                 }
                 leg.leave(kDecode);

                 leg.enter(kLocate);
                 lane.batch.locate();
                 if (destination_.options().preload) {
                   const std::lock_guard lock(session_.objects_mutex());
                   destination_.preload(resolution, preloading_);
                 }
                 leg.leave(kLocate);

                 leg.enter(kCount);
                 lane.batch.count();
                 leg.leave(kCount);
               });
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

  /// The room for a user stack in the samples of the first event that has one.
  std::optional<std::uint32_t> stack_size() {
    for (const Event& event : session_.events().all()) {
      if (event.attr.samples(PERF_SAMPLE_STACK_USER)) return event.attr.sample_stack_user;
    }
    return std::nullopt;
  }

  bool unwinds() {
    return destination_.keeps(dimension::callchain) && destination_.objects() != nullptr && stack_size();
  }

  /// Only unwinding has work for more threads than there are steps.
  std::size_t nr_lanes() {
    const auto has_registers = [](const Event& event) { return event.attr.samples(PERF_SAMPLE_REGS_USER); };
    const ObjectSource* objects = destination_.objects();
    if (objects != nullptr && !objects->allows_helpers() &&
        std::ranges::any_of(session_.events().all(), has_registers))
      return 1;
    return std::min(preloading_.crew.max_threads(), unwinds() ? SIZE_MAX : Relay::kMostSteps);
  }

  template <typename Visit>
  static void feed(FileScan& scan, const Part& part, const Relay::Leg& leg, const Visit& visit) {
    scan.feed(leg.lane, leg.piece, [&](const Record& record) {
      if (record.serial >= part.bad_serial) [[unlikely]]
        throw Stop();
      visit(record);
    });
  }

  using Carry = std::function<void(FileScan&, const Part&, const Relay::Leg&)>;

  void scan_parts(double done_before, double cost, std::size_t nr_lanes, const Carry& carry) {
    double done = done_before * static_cast<double>(total_);
    for (std::size_t index = 0; index < parts_.size(); ++index) {
      Part& part = parts_[index];
      std::optional<Input> own;
      Input& input = part.name.empty() ? input_ : own.emplace(path_of(part.name));
      FileScan scan({input, part.end, header_.swapped, stack_room_}, part.begin,
                    (std::uint64_t{index} << 44) + 1, nr_lanes, part.starts);
      const RecordSource& source = scan.records();
      try {
        destination_.report_progress(static_cast<std::uint64_t>(done), total_);
        Relay::run(preloading_.crew, nr_lanes, scan.nr_pieces(), [&](const Relay::Leg& leg) {
          const double more = cost * static_cast<double>(leg.piece * scan.piece_size());
          if (std::this_thread::get_id() == hosts_thread_)
            destination_.report_progress(static_cast<std::uint64_t>(done + more), total_);
          carry(scan, part, leg);
        });
        if (source.is_inside_record() && !part.name.empty())
          fail(ErrorCode::truncated, "truncated: the file ends inside it");
        if (source.is_inside_record() && header_.flaw.ok())
          fail(ErrorCode::format, "damaged: it runs past the end of the records");
      } catch (const ReadError& error) {
        if (error.status.code() == ErrorCode::canceled) throw;
        part.bad_serial = source.serial();
        const ReadError placed = in_record(source.offset(), error);
        failure_ = (part.name.empty() ? placed : located(part.name, placed)).status;
      } catch (const Stop&) {  // NOLINT(bugprone-empty-catch): the first pass has recorded the failure.
      }
      done += cost * static_cast<double>(part.end - part.begin);
    }
  }

  Input& input_;
  Destination& destination_;
  Session session_;
  FileHeader header_;
  std::uint32_t stack_room_ =
      stack_size().value_or(0);  // The same in both passes, though events may be added.
  std::vector<Part> parts_;
  std::uint64_t total_ = 0;
  Status failure_;
  std::vector<Probe> probes_;
  std::thread::id hosts_thread_ = std::this_thread::get_id();
  Preloading preloading_ = destination_.start_preloading();
};

}  // namespace

void read_file_layout(Input& input, Destination& destination) { FileReader(input, destination).read(); }

}  // namespace PERFHIST_NAMESPACE::read::perf
