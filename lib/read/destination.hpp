#pragma once
#include <cstdint>
#include <string>
#include <string_view>

#include "dwarf/unwind_rule.hpp"
#include "perfhist/detail/evsel_matcher.hpp"
#include "perfhist/detail/sample_batch.hpp"
#include "perfhist/read.hpp"
#include "read/maps.hpp"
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
  Evsel& evsel(std::string_view name, std::string_view unit);

  const ReadOptions& options() const { return options_; }
  bool keeps(std::uint32_t dimensions) const { return state_.retention.keeps(dimensions); }
  /// Null if the evlist's symbolizer has none.
  dwarf::UnwindRules* unwind_rules() const { return dynamic_cast<dwarf::UnwindRules*>(symbolizer_); }
  /// These serve what must be looked up while reading. The symbolizer may be null.
  Symbolizer* symbolizer() const { return symbolizer_; }
  void use_symbolizer_of(Evlist& evlist) {
    symbolizer_ = detail::Access::state(evlist).resolver.symbolizer();
  }

  /// These have other threads load the objects that samples hit, for the snapshots to come.
  detail::Preloading start_preloading() const {
    return {detail::Crew(state_.max_threads), state_.store.tables().locations.size()};
  }
  void preload(detail::Resolution resolution, detail::Preloading& preloading) {
    state_.resolver.preload(resolution, preloading);
  }

  /// If so, `set_time_span` must come before the first sample.
  bool needs_time_span() const;
  void set_time_span(std::uint64_t first, std::uint64_t last);
  /// Call it if the profile's samples have no times.
  void refuse_time_ranges() const;

  /// These give the locations of `Sample::internal`, so that a reader hashes each name once. A frame with no
  /// function is resolved later, from its offset in `dso`. `symbol_start` tells apart functions of one name.
  detail::DsoId intern_dso(Dso dso);
  detail::LocationId intern_frame(const Frame& frame, detail::DsoId dso, std::uint64_t symbol_start = 0);

  /// Leaves the sample out if it is in none of the time ranges.
  void add(Evsel& evsel, const Sample& sample) {
    if (options_.times.empty() || is_wanted(sample.time)) deliver(evsel, sample);
  }

  /// Runs `read`, whose samples count by its end, however that comes. Their maps must not change meanwhile.
  template <typename Read>
  void in_batches(const Read& read) {
    batch_ = std::make_unique<detail::SampleBatch>(state_);
    try {
      read();
    } catch (...) {
      std::exchange(batch_, nullptr)->flush();
      throw;
    }
    std::exchange(batch_, nullptr)->flush();
  }

  /// Gives a thread its last name, which it may have no sample under.
  void name_thread(std::int32_t pid, std::int32_t tid, std::string_view comm, std::uint64_t time);
  void add_lost_samples(std::uint64_t count);
  void warn(const std::string& text);
  void describe(const Fact& fact) const;
  void describe(std::string name, std::string text) const {
    describe({.name = std::move(name), .text = std::move(text)});
  }
  void report_progress(std::uint64_t done, std::uint64_t total) const;

 protected:
  virtual void deliver(Evsel& evsel, const Sample& sample);

 private:
  bool is_wanted(std::uint64_t time) const;

  detail::EvlistState& state_;
  ReadOptions options_;
  std::string source_;
  detail::EvselMatcher evsels_;
  std::size_t nr_events_ = 0;

  Symbolizer* symbolizer_;
  std::unique_ptr<detail::SampleBatch> batch_;
};

}  // namespace perfhist::read
