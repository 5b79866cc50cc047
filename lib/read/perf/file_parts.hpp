#pragma once
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "read/base/destination.hpp"
#include "read/base/pipeline.hpp"
#include "read/perf/file_header.hpp"
#include "read/records/file_scan.hpp"

namespace PERFHIST_NAMESPACE::read::perf {

/// The records of a recording: those of the file with the header, and of the further files in its folder.
/// Where a pass meets damage, the part ends there for later passes too.
class FileParts {
 public:
  /// A piece whose turn has come.
  struct Piece {
    /// Calls `visit(record)` for each of its records.
    template <typename Visit>
    void feed(const Visit& visit) const {
      scan.feed(job.buffer, job.piece, [&](const Record& record) {
        if (record.serial >= bad_serial) [[unlikely]]
          throw Stop();
        visit(record);
      });
    }

    const Pipeline::Job& job;
    FileScan& scan;
    std::uint64_t bad_serial;
  };

  struct Pass {
    std::size_t nr_workers = 1;
    double cost = 0;                ///< Its share of the progress.
    std::uint32_t stack_ahead = 0;  ///< How much of each user stack to read at once.
    /// These two are for after the first pass, and are called as a piece is loaded: the first once, and the
    /// second for the records that are read with holes.
    std::function<void(const Pipeline::Job&)> start = {};
    std::function<void(const Pipeline::Job&, const Record&, Hole*)> read_ahead = {};
    std::function<void(const Piece&)> process;
  };

  FileParts(Input& input, const FileHeader& header, StackSamples samples, Destination& destination,
            WorkerPool& pool);

  std::uint64_t size() const { return size_; }
  void scan(const Pass& pass);

  Status failure;  ///< The latest.

 private:
  struct Stop {};

  struct Part {
    std::string name;  // Empty for the file with the header.
    std::uint64_t begin, end;
    std::uint64_t bad_serial = UINT64_MAX;  // The first bad record. Those before it are still read.
    std::vector<PieceStart> starts = {};
  };

  std::string path_of(const std::string& name) const { return input_.folder() + "/" + name; }
  void run(const Pass& pass, const Part& part, FileScan& scan);

  Input& input_;
  const FileHeader& header_;
  StackSamples samples_;
  Destination& destination_;
  WorkerPool& pool_;
  std::vector<Part> parts_;
  std::uint64_t size_ = 0;
  double done_ = 0;  // In bytes, by the cost of each pass.
};

}  // namespace PERFHIST_NAMESPACE::read::perf
