#include "read/perf/file_parts.hpp"

#include <unistd.h>

#include "read/records/record_queue.hpp"

namespace PERFHIST_NAMESPACE::read::perf {

FileParts::FileParts(Input& input, const FileHeader& header, StackSamples samples, Destination& destination,
                     WorkerPool& pool)
    : input_(input), header_(header), samples_(samples), destination_(destination), pool_(pool) {
  parts_.push_back({"", header_.data_begin, header_.data_end});
  // Each thread of `perf record --threads` wrote a file of bare records.
  for (std::string name;
       !input.folder().empty() &&
       access(path_of(name = "data." + std::to_string(parts_.size() - 1)).c_str(), F_OK) == 0;) {
    parts_.push_back({name, 0, Input(path_of(name)).size()});
  }
  for (const Part& part : parts_) size_ += part.end - part.begin;
}

void FileParts::scan(const Pass& pass) {
  constexpr unsigned kSerialBitsOfPart = 44;  // No file has more records, so parts never share a serial.
  for (std::size_t index = 0; index < parts_.size(); ++index) {
    Part& part = parts_[index];
    std::optional<Input> own;
    Input& input = part.name.empty() ? input_ : own.emplace(path_of(part.name));
    FileScan scan({input, part.end, header_.swapped, samples_}, part.begin,
                  (std::uint64_t{index} << kSerialBitsOfPart) + 1, Pipeline::nr_buffers(pass.nr_workers),
                  part.starts);
    const RecordSource& source = scan.records();
    try {
      run(pass, part, scan);
      if (source.is_inside_record() && !part.name.empty())
        fail(ErrorCode::truncated, "truncated: the file ends inside it");
      if (source.is_inside_record() && header_.flaw.ok())
        fail(ErrorCode::format, "damaged: it runs past the end of the records");
    } catch (const ReadError& error) {
      if (error.status.code() == ErrorCode::canceled) throw;
      // Only loading and decoding throw this. Either way the decoder stands at the first record that was not
      // read, as it never passes a piece that has failed.
      part.bad_serial = source.serial();
      const ReadError placed = in_record(source.offset(), error);
      failure = (part.name.empty() ? placed : located(part.name, placed)).status;
    } catch (const Stop&) {  // NOLINT(bugprone-empty-catch): the first pass has recorded the failure.
    }
    done_ += pass.cost * static_cast<double>(part.end - part.begin);
  }
}

void FileParts::run(const Pass& pass, const Part& part, FileScan& scan) {
  const auto report_progress = [&](std::size_t nr_pieces) {
    const double more = pass.cost * static_cast<double>(nr_pieces * scan.piece_size());
    destination_.report_progress(static_cast<std::uint64_t>(done_ + more), size_);
  };
  const auto load = [&](const Pipeline::Job& job) {
    if (pass.start) pass.start(job);
    scan.load(job.buffer, job.piece, pass.stack_ahead, [&](const Record& record, Hole* hole) {
      if (record.serial < part.bad_serial) pass.read_ahead(job, record, hole);
    });
  };
  report_progress(0);
  Pipeline::Work work{load,
                      [&](const Pipeline::Job& job) { pass.process({job, scan, part.bad_serial}); },
                      {},
                      scan.has_holes()};
  if (destination_.options().progress) work.pause = report_progress;
  Pipeline::run(pool_, pass.nr_workers, scan.nr_pieces(), work);
}

}  // namespace PERFHIST_NAMESPACE::read::perf
