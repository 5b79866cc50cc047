// Reads the file layout in two passes. The first sorts the few records that describe threads and maps; the
// second takes samples as they lie and looks their context up by time. So no sample is ever queued.
#include <memory>

#include "read/perf/file_header.hpp"
#include "read/perf/record_queue.hpp"
#include "read/perf/record_splitter.hpp"

namespace perfhist::read {
namespace perf {
namespace {

class FileReader {
 public:
  FileReader(Input& input, const Destination& destination)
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
    scan(0, kFirstPassCost, [&](const Record& record) {
      if (record.type == PERF_RECORD_SAMPLE) return;
      if (Machine::follows(record.type)) {
        queue.push(record, events.has_times() ? events.time_of(record) : 0);
      } else {
        session_.note(record);
      }
    });
    try {
      queue.release(UINT64_MAX,
                    [&](const Record& record, std::uint64_t time) { session_.follow(record, time); });
    } catch (const ReadError& error) {
      failure_ = error.status;
    }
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
  const Destination& destination_;
  Session session_;
  FileHeader header_;
  std::uint64_t end_;
  Status failure_;
  // Reading into one small buffer is faster than mapping the file, and keeps it out of our memory.
  std::vector<char> buffer_ = std::vector<char>(std::size_t{256} * 1024);
};

}  // namespace
}  // namespace perf

const Format kPerfData = {
    "perf.data",
    [](std::string_view start) {
      return start.starts_with("PERFILE2") || start.starts_with("2ELIFREP") || start.starts_with("PERFFILE");
    },
    [](Input& input, const Destination& destination) { perf::FileReader(input, destination).read(); }};

}  // namespace perfhist::read
