#pragma once
#include <cstdint>

#include "read/machine/stream_machine.hpp"
#include "read/perf/session.hpp"

namespace PERFHIST_NAMESPACE::read::perf {

/// The session of a stream. Samples and followed records must come in time order, and new events may come
/// between them.
class StreamSession final : public Session {
 public:
  StreamSession(Destination& destination, StreamMachine& machine)
      : Session(destination, machine), present_(machine) {}

  /// Whether records of this type go to `follow`.
  bool follows(std::uint32_t type) const {
    return Machine::follows(type) || type == kRecordDeferredCallchain ||
           (wants_wall() && WallTime::follows(type));
  }
  /// `time` is 0 if there is none.
  void follow(const Record& record, std::uint64_t time);

  /// A sample whose user frames are deferred waits for them.
  void add_sample(const Record& record);
  /// Adds the samples that wait, of one thread or with -1 of all.
  void stop_waiting(std::int32_t tid);

 private:
  std::optional<std::uint64_t> file_size() const override { return std::nullopt; }

  /// As `claim`, and the event is open.
  Event* claim_opened(const Record& record);
  /// Returns false if the frames of the cookie have already come.
  bool wait_for_frames(const Record& record, std::int32_t tid, std::uint64_t cookie);

  StreamMachine& present_;
  WaitingSamples waiting_;
  bool has_deferred_frames_ = false;
};

}  // namespace PERFHIST_NAMESPACE::read::perf
