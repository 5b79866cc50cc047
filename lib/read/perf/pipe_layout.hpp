#pragma once
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "read/base/input.hpp"
#include "read/perf/stream_session.hpp"
#include "read/records/record_queue.hpp"
#include "read/records/record_source.hpp"

namespace PERFHIST_NAMESPACE::read::perf {

/// Reads the pipe layout in one pass, so it queues records to put them in time order.
class PipeReader {
 public:
  explicit PipeReader(Destination& destination);

  /// If it throws, what came before the bad record has been added.
  void feed(std::string_view bytes);
  void finish();

  /// For a stream that was saved. Files that came with it are looked for beside it.
  void set_file(const Input& input) {
    Environment& environment = session_.environment();
    environment.folder = input.location();
    environment.created_at = input.created_at();
    environment.modified_at = input.modified_at();
  }

  /// The first sample marks the end of the header.
  bool has_samples() const { return has_samples_; }
  void finish_header() { session_.finish(); }

 private:
  void take_preamble(std::string_view& bytes);
  void take(const Record& record);
  void deliver(const Record& record, std::uint64_t time);
  void release(std::uint64_t limit);
  void capture_new_mappings();

  Destination& destination_;
  StreamMachine machine_{destination_};
  StreamSession session_{destination_, machine_};
  std::string preamble_;
  std::optional<RecordSource> source_;
  std::optional<std::uint64_t> text_offset_;  // Where perf's own messages start.
  bool has_samples_ = false;
  struct NewMapping {
    Record record;
    std::string payload;
    std::uint64_t time;
  };
  RecordQueue queue_;
  std::vector<NewMapping> new_mappings_;  // Queued, and not yet captured.
  std::uint64_t newest_ = 0;
  std::uint64_t newest_at_last_round_ = 0;
  std::size_t bytes_at_last_round_ = 0;
  Status failure_;  // Of a record that was queued.
};

}  // namespace PERFHIST_NAMESPACE::read::perf
