#pragma once
#include <cstdint>
#include <string>
#include <string_view>

#include "perfhist/read.hpp"
#include "read/read_error.hpp"

namespace perfhist::read {

/// Where a reader puts what it finds. Failures throw `ReadError`.
class Destination {
 public:
  /// `source` is the profile's name in messages.
  Destination(Evlist& evlist, ReadOptions options, std::string source);
  virtual ~Destination() = default;

  void check_options() const;

  /// Call it once for each event of the profile, in their order.
  Evsel& evsel(std::string_view name, std::string_view unit) { return evsels_.match(name, unit); }

  /// If so, `set_time_span` must come before the first sample.
  bool needs_time_span() const;
  void set_time_span(std::uint64_t first, std::uint64_t last);
  /// Call it if the profile's samples have no times.
  void refuse_time_ranges() const;

  /// Leaves the sample out if it is in none of the time ranges.
  void add(Evsel& evsel, const Sample& sample) {
    if (options_.times.empty() || is_wanted(sample.time)) deliver(evsel, sample);
  }

  /// Gives a thread its last name, which it may have no sample under.
  void name_thread(std::int32_t pid, std::int32_t tid, std::string_view comm, std::uint64_t time);
  void add_lost_samples(std::uint64_t count);
  void warn(const std::string& text);
  void report_progress(std::uint64_t done, std::uint64_t total) const;

 protected:
  virtual void deliver(Evsel& evsel, const Sample& sample);

 private:
  bool is_wanted(std::uint64_t time) const;

  detail::EvlistState& state_;
  ReadOptions options_;
  std::string source_;
  detail::EvselMatcher evsels_;
};

}  // namespace perfhist::read
