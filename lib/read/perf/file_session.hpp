#pragma once
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "read/machine/file_machine.hpp"
#include "read/perf/session.hpp"

namespace PERFHIST_NAMESPACE::read::perf {

/// The samples of one piece of a file that a thread has parsed and unwound before the piece's turn. Their
/// fields point into the piece.
class UnwoundSamples {
 public:
  void clear() {
    items_.clear();
    frames_.clear();
    next_ = 0;
  }

 private:
  friend class FileSession;

  struct Item {
    std::uint64_t offset;  // Of the record.
    Event* event;
    SampleFields fields;
    std::size_t begin, end;  // In `frames_`.
    Unwinder::Outcome outcome;
  };

  /// Null if it is not among them. Records must be asked about in their order.
  Item* take(const Record& record) {
    return next_ < items_.size() && items_[next_].offset == record.offset ? &items_[next_++] : nullptr;
  }

  std::vector<Item> items_;
  std::vector<std::uint64_t> frames_;
  std::size_t next_ = 0;
};

/// The session of a file. Its machine has had all its records, and its evsels are open, before the first
/// sample is added. Samples may then come in any order.
class FileSession final : public Session {
 public:
  FileSession(Destination& destination, FileMachine& machine)
      : Session(destination, machine), history_(machine) {}

  /// Of the records, as they lie in the file.
  void set_input_size(std::uint64_t size) { input_size_ = size; }

  /// Whether a time range in percent reaches to this record.
  bool is_in_time_span(const Record& record) const {
    return record.type == PERF_RECORD_SAMPLE ||
           (wants_wall() &&
            (record.type == PERF_RECORD_SWITCH || record.type == PERF_RECORD_SWITCH_CPU_WIDE));
  }

  /// Fills as much of a sample's hole, which may be null, as `add_sample` would need. If it has a user stack,
  /// it is unwound into `unwound`. Any thread may call this.
  void read_ahead(const Record& record, Hole* hole, std::optional<Unwinder>& unwinder,
                  UnwoundSamples& unwound);
  AdaptiveMutex& objects_mutex() { return stacks().objects_mutex(); }

  /// `unwound` is what `read_ahead` made of the record's piece.
  void add_sample(const Record& record, UnwoundSamples& unwound);

  /// The object that a sample's own address lies in, or null.
  const Map* map_of(const SampleFields& fields, const Record& record) const;

 private:
  std::optional<std::uint64_t> file_size() const override { return input_size_; }

  FileMachine& history_;
  std::uint64_t input_size_ = 0;
};

}  // namespace PERFHIST_NAMESPACE::read::perf
