#pragma once
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "perfhist/read.hpp"
#include "read/base/core.hpp"
#include "read/base/event_names.hpp"
#include "read/base/read_error.hpp"

namespace PERFHIST_NAMESPACE::read {

/// Where a reader puts what it finds: the core's port, with the read options and the limits of a file
/// applied. Failures throw `ReadError`.
class Destination : private ReaderPort {
 public:
  /// `target` is an `Evlist` or `HeldSamples`. `source` is the profile's name in messages. The processes of a
  /// live one may still be running.
  Destination(auto& target, ReadOptions options, std::string source, bool is_live = false)
      : ReaderPort(target), options_(std::move(options)), source_(std::move(source)), is_live_(is_live) {
    if (!is_live) mark_as_recorded();
    settle_windows();
  }

  bool is_live() const { return is_live_; }

  using ReaderPort::add_gaps, ReaderPort::add_topology, ReaderPort::preload, ReaderPort::start_preloading;
  using ReaderPort::add_lost_samples, ReaderPort::add_traits, ReaderPort::name_thread, ReaderPort::set_group;
  using ReaderPort::catch_up, ReaderPort::collect_object_warnings, ReaderPort::hold_in, ReaderPort::new_batch;
  using ReaderPort::note_layout, ReaderPort::add_info, ReaderPort::keeps, ReaderPort::objects,
      ReaderPort::symbolizer, ReaderPort::mark_as_estimates;

  const ReadOptions& options() const { return options_; }
  void check_options() const;

  /// Call it once for each event of the profile, in their order.
  Evsel& evsel(std::string_view name, std::string_view unit);

  /// Whether the options let this event have samples.
  bool is_chosen(std::string_view name) const;
  bool is_chosen(const Evsel& evsel) const {
    return is_left_out_.size() <= evsel.index() || !is_left_out_[evsel.index()];
  }
  /// Call it once the events are known. Fails if the options name one that the profile lacks.
  void check_chosen_events() const;
  /// For a format that holds no more than samples. Fails if the options ask for more.
  void take_only_samples();

  /// Whether a time range is relative. If so, `set_time_span` must come before the first sample.
  bool needs_time_span() const;
  void set_time_span(std::uint64_t first, std::uint64_t last);
  /// Call it if the profile's samples have no times.
  void refuse_time_ranges() const;

  /// As in `ReaderPort`.
  DsoId intern_dso(Dso dso);
  LocationId intern_frame(const Frame& frame, DsoId dso, std::uint64_t symbol_start = 0,
                          bool has_own_file = false, std::uint32_t start_line = 0);

  /// For a format that can say much in few bytes. `size` is that of the file as it came, so only the first
  /// call counts. From then on `add` and `expand` fail once the file has given more frames than any real one
  /// does.
  void limit_expansion(std::uint64_t size);
  std::uint64_t original_size() const { return original_size_.value_or(0); }
  void expand(std::uint64_t nr_frames);

  /// Leaves the sample out if its event is not chosen, and takes only what lies in the time ranges.
  void add(Evsel& evsel, const Sample& sample);

  /// Notes the time and duration of the samples so far. `clock` on their own clock was at about `date` since
  /// the epoch, which is 0 if unknown.
  void add_time_span(std::uint64_t clock, std::int64_t date);
  /// The latest time of the samples so far.
  std::uint64_t last_added() const { return last_added_; }
  /// For a format that has told its own time and duration.
  void forget_time_span() { first_added_ = UINT64_MAX; }

  /// Runs `read` with its samples added in batches. All have counted when this returns or throws. Their maps
  /// must not change until then.
  template <typename Read>
  void in_batches(const Read& read) {
    begin_batches();
    try {
      read();
    } catch (...) {
      end_batches();
      throw;
    }
    end_batches();
  }

  /// The figures count from the start. A live stream may give a kind again, which updates its one warning.
  void warn(WarningKind kind, std::uint64_t number = 0, std::uint64_t total = 0);
  /// Whether a live stream has that warning, whose figures must then be kept up to date.
  bool has_warned(WarningKind kind) const { return told_.contains(kind); }
  /// Call it when no more samples will come.
  void end() { has_ended_ = true; }
  void warn_of_header(const Status& cause) {
    ReaderPort::warn({WarningKind::damaged_header, source_ + ": " + cause.message()});
  }
  /// `cause` reads `PATH: cause`.
  void warn_of_jitdump(const Dso& dump, const Status& cause) {
    ReaderPort::warn(warning_of_jitdump(dump, cause));
  }
  void describe(const Fact& fact) const;
  void describe(std::string name, std::string text) const {
    describe({.name = std::move(name), .text = std::move(text)});
  }
  void report_progress(std::uint64_t done, std::uint64_t total) const;

 private:
  void settle_windows();
  void add_converted(Evsel& evsel, Sample sample);
  void add_in_ranges(Evsel& evsel, const Sample& sample);
  void add_by_bucket(Evsel& evsel, Sample span);
  void add_whole(Evsel& evsel, const Sample& sample);

  ReadOptions options_;
  std::string source_;
  bool is_live_, has_ended_ = false;
  std::map<WarningKind, std::pair<std::uint64_t, std::uint64_t>> told_;  // The last number and total.
  TimeWindows windows_;
  std::vector<std::string> event_names_;
  std::vector<bool> is_left_out_;                 // By the evsel's index.
  std::map<const Evsel*, std::int64_t> factors_;  // Of those that have a finer unit than the profile.
  std::optional<std::uint64_t> original_size_;
  std::uint64_t frames_left_ = UINT64_MAX, nr_cuts_ = 0;
  std::uint64_t first_added_ = UINT64_MAX, last_added_ = 0;
};

}  // namespace PERFHIST_NAMESPACE::read
