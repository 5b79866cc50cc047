#pragma once
#include <linux/perf_event.h>

#include <cstdint>
#include <perfhist/mapping.hpp>
#include <perfhist/proc.hpp>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>

#include "live/refresh_source.hpp"

namespace cli::live {

/// The fields of every sample. A callchain may follow.
constexpr std::uint64_t kSampleType = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ID |
                                      PERF_SAMPLE_CPU | PERF_SAMPLE_PERIOD;

/// The records that wait for the next refresh, in perf's pipe layout. Their size is capped, which bounds the
/// work of a refresh.
class RecordStream {
 public:
  /// Starts the stream. Call this before any other method.
  void begin(const perf_event_attr& attr);

  /// Synthesized records have time 0, so the kernel's own records override them.
  void add_comm(std::int32_t pid, std::int32_t tid, std::string_view comm);
  void add_mapping(const perfhist::Mapping& mapping);

  /// These have a time, on the samples' clock.
  void add_loaded(const perfhist::proc::KernelCode& code, std::uint64_t time);
  void add_unloaded(const perfhist::proc::KernelCode& code, std::uint64_t time);

  /// Adds one whole record from a ring buffer.
  void add_captured(std::string_view record);
  /// Says that every ring buffer has been read once more. Call it only just before feeding: the reader would
  /// take an earlier round to cover the mappings that were fed ahead of it.
  void finish_round();

  /// The captured mappings since the last call. They should be fed at once, while their processes still run.
  std::string take_mappings() { return std::exchange(mappings_, {}); }

  /// The other records since the last call.
  std::string take_bytes();
  const Losses& losses() const { return losses_; }

 private:
  void add_record(std::uint32_t type, std::uint16_t misc, std::string_view body);
  void note_loss();
  void add_ksymbol(const perfhist::proc::KernelCode& code, std::uint16_t flags, std::uint64_t time);
  bool is_second_copy(std::string_view sample);

  std::string bytes_, mappings_;
  std::unordered_map<std::uint64_t, std::uint64_t> event_of_thread_on_cpu_;
  Losses losses_;
  bool has_lost_ = false;
  std::size_t room_ = 0;  ///< For samples.
};

}  // namespace cli::live
