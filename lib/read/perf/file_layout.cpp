// Reads the file layout in two passes. The first sorts the few records that describe threads and maps; the
// second takes samples as they lie and looks their context up by time. So no sample is ever queued.
#include "read/perf/file_layout.hpp"

#include "read/perf/file_header.hpp"
#include "read/perf/record_queue.hpp"
#include "read/perf/record_splitter.hpp"

namespace perfhist::read::perf {
namespace {

class FileReader {
 public:
  FileReader(Input& input, Destination& destination)
      : input_(input),
        destination_(destination),
        session_(destination, true),
        header_(read_file_header(input, session_)),
        end_(header_.data_end) {}

  void read() {
    follow_machine();
    session_.open_evsels();
    scan(kFirstPassCost, 1 - kFirstPassCost, [&](const Record& record) {
      if (record.type == PERF_RECORD_SAMPLE) session_.add_sample(record);
    });
    session_.finish();
    check(failure_);
    check(header_.flaw);
  }

 private:
  static constexpr double kFirstPassCost = 0.125;

  void follow_machine() {
    Events& events = session_.events();
    RecordQueue queue;
    const bool needs_span = destination_.needs_time_span();
    std::uint64_t first = UINT64_MAX, last = 0;
    scan(0, kFirstPassCost, [&](const Record& record) {
      if (record.type == PERF_RECORD_SAMPLE) {
        if (!needs_span) return;
        first = std::min(first, events.time_of(record));
        last = std::max(last, events.time_of(record));
      } else if (Machine::follows(record.type)) {
        queue.push(record, events.has_times() ? events.time_of(record) : 0);
      } else {
        session_.note(record);
      }
    });
    destination_.set_time_span(std::min(first, last), last);
    const Status status = queue.release(
        UINT64_MAX, [&](const Record& record, std::uint64_t time) { session_.follow(record, time); });
    if (!status.ok()) failure_ = status;
  }

  /// Visits the records before `end_`. A bad one becomes the new end, so what came before it is still read.
  template <typename Visit>
  void scan(double done_before, double cost, const Visit& visit) {
    RecordSplitter splitter(header_.data_begin, header_.swapped);
    const auto total = static_cast<double>(input_.size());
    for (std::uint64_t offset = header_.data_begin; offset < end_; offset += buffer_.size()) {
      destination_.report_progress(
          static_cast<std::uint64_t>(done_before * total + cost * static_cast<double>(offset)),
          input_.size());
      const std::span<char> piece =
          std::span(buffer_).first(std::min<std::uint64_t>(buffer_.size(), end_ - offset));
      try {
        splitter.feed({piece.data(), input_.read(offset, piece)}, visit);
      } catch (const ReadError& error) {
        stop_at(splitter.offset(), error);
        return;
      }
    }
    if (splitter.is_inside_record() && header_.flaw.ok()) {
      stop_at(splitter.offset(), {{ErrorCode::format, "damaged: it runs past the end of the records"}});
    }
  }

  void stop_at(std::uint64_t offset, const ReadError& error) {
    end_ = offset;
    failure_ = in_record(offset, error).status;
  }

  Input& input_;
  Destination& destination_;
  Session session_;
  FileHeader header_;
  std::uint64_t end_;
  Status failure_;
  std::vector<char> buffer_ = std::vector<char>(Input::kPieceSize);
};

}  // namespace

void read_file_layout(Input& input, Destination& destination) { FileReader(input, destination).read(); }

}  // namespace perfhist::read::perf
