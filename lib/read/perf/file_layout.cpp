// Reads the file and directory layouts in two passes. The first sorts the few records that describe threads
// and maps; the second takes samples as they lie and looks their context up by time. So no sample is ever
// queued.
#include "read/perf/file_layout.hpp"

#include <unistd.h>

#include <algorithm>
#include <optional>
#include <vector>

#include "read/perf/file_header.hpp"
#include "read/perf/file_pieces.hpp"
#include "read/perf/record_queue.hpp"
#include "read/perf/record_source.hpp"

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
      // Unwound stacks are shown with their inlined frames.
      const auto is_unwound = [](const Event& event) { return event.attr.samples(PERF_SAMPLE_STACK_USER); };
      const bool unwinds = destination_.keeps(dimension::callchain) &&
                           std::ranges::any_of(session_.events().all(), is_unwound);
      if (unwinds) resolution_ = Resolution::line;
      destination_.in_batches([&] {
        scan_parts(kFirstPassCost, 1 - kFirstPassCost, unwinds ? kUsualStack : 0,
                   [&](const Record& record, Hole* hole) {
                     record.type == PERF_RECORD_SAMPLE ? session_.add_sample(record, hole)
                                                       : session_.clock(record);
                   });
        session_.add_wall_time();
      });
    }
    preloading_.crew.finish();  // The helpers must end before this call does.
    session_.finish();
    check(failure_);
    check(header_.flaw);
  }

 private:
  static constexpr double kFirstPassCost = 0.125;
  static constexpr std::uint32_t kUsualStack = 2048;

  struct Part {
    std::string name;  // Empty for the file with the header.
    std::uint64_t begin, end;
    std::uint64_t bad_serial = UINT64_MAX;  // The first bad record. Those before it are still read.
  };

  struct Stop {};

  std::string path_of(const std::string& name) const { return input_.folder() + "/" + name; }

  void follow_machine() {
    Events& events = session_.events();
    RecordQueue queue;
    const bool needs_span = destination_.needs_time_span();
    std::uint64_t first = UINT64_MAX, last = 0;
    scan_parts(0, kFirstPassCost, 0, [&](const Record& record, Hole*) {
      session_.count(record);
      if (needs_span && session_.is_in_time_span(record) && events.time_of(record) < kFirstFakeTime) {
        first = std::min(first, events.time_of(record));
        last = std::max(last, events.time_of(record));
      }
      if (record.type == PERF_RECORD_SAMPLE) return;
      if (session_.follows(record.type)) {
        if (queue.bytes() > std::max(std::uint64_t{64} << 20, 64 * total_))
          fail(ErrorCode::limit,
               "its mappings and threads expand past the limit of 64 MiB, or 64 times the file");
        queue.push(record, events.has_times() ? events.time_of(record) : 0);
      } else {
        session_.note(record);
      }
    });
    destination_.set_time_span(std::min(first, last), last);
    const Status status = queue.release(
        UINT64_MAX, [&](const Record& record, std::uint64_t time) { session_.follow(record, time); });
    if (!status.ok()) failure_ = status;
    session_.machine().load_code_until(UINT64_MAX);
  }

  /// The room for a user stack in the samples of the first event that has one.
  std::uint32_t stack_size() {
    for (const Event& event : session_.events().all()) {
      if (event.attr.samples(PERF_SAMPLE_STACK_USER)) return event.attr.sample_stack_user;
    }
    return 0;
  }

  template <typename Visit>
  void scan_parts(double done_before, double cost, std::uint32_t stack_ahead, const Visit& visit) {
    double done = done_before * static_cast<double>(total_);
    for (std::size_t index = 0; index < parts_.size(); ++index) {
      Part& part = parts_[index];
      std::optional<Input> own;
      Input& input = part.name.empty() ? input_ : own.emplace(path_of(part.name));
      RecordSource source(part.begin, header_.swapped, (std::uint64_t{index} << 44) + 1);
      try {
        FilePieces pieces(input, part.begin, part.end, header_.swapped,
                          {stack_size(), stack_ahead, done_before == 0});
        std::size_t unreported = Input::kPieceSize;
        for (std::string_view piece; !(piece = pieces.next(source.is_inside_record())).empty();
             unreported += piece.size()) {
          if (unreported >= Input::kPieceSize) {
            unreported = 0;
            destination_.report_progress(static_cast<std::uint64_t>(done), total_);
            if (destination_.options().preload) destination_.preload(resolution_, preloading_);
          }
          source.feed(piece, [&, hole = pieces.hole()](const Record& record) {
            if (record.serial >= part.bad_serial) [[unlikely]]
              throw Stop();
            visit(record, hole);
          });
          done += cost * static_cast<double>(piece.size());
        }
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
    }
  }

  Input& input_;
  Destination& destination_;
  Session session_;
  FileHeader header_;
  std::vector<Part> parts_;
  std::uint64_t total_ = 0;
  Status failure_;
  Resolution resolution_ = Resolution::symbol;
  Preloading preloading_ = destination_.start_preloading();
};

}  // namespace

void read_file_layout(Input& input, Destination& destination) { FileReader(input, destination).read(); }

}  // namespace PERFHIST_NAMESPACE::read::perf
