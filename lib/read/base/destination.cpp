#include "read/base/destination.hpp"

#include <algorithm>
#include <cmath>

namespace PERFHIST_NAMESPACE::read {
namespace {

constexpr std::size_t kMostEvents = 16384;
constexpr std::uint64_t kWhole = 1'000'000'000;  // Of a relative range.

}  // namespace

void Destination::check_options() const {
  for (const TimeRange& range : options_.times) {
    if (range.start > range.end) fail(ErrorCode::invalid, "a time range ends before it starts");
    if (range.relative && range.end > kWhole)
      fail(ErrorCode::invalid, "a relative time range ends past 100%");
  }
}

bool Destination::needs_time_span() const {
  return std::any_of(options_.times.begin(), options_.times.end(),
                     [](const TimeRange& r) { return r.relative; });
}

void Destination::set_time_span(std::uint64_t first, std::uint64_t last) {
  const auto time_at = [&](std::uint64_t part) {
    return first +
           static_cast<std::uint64_t>(std::round(static_cast<long double>(last - first) * part / kWhole));
  };
  for (TimeRange& range : options_.times) {
    if (!range.relative) continue;
    const std::uint64_t start = time_at(range.start), end = time_at(range.end);
    if (range.end == kWhole) {
      range = {start, end};
    } else {
      range = start < end ? TimeRange{start, end - 1} : TimeRange{1, 0};
    }
  }
}

void Destination::refuse_time_ranges() const {
  if (!options_.times.empty()) fail(ErrorCode::not_kept, "its samples have no times to filter by");
}

bool Destination::is_wanted(std::uint64_t time) const {
  return std::any_of(options_.times.begin(), options_.times.end(),
                     [&](const TimeRange& range) { return time >= range.start && time <= range.end; });
}

DsoId Destination::intern_dso(Dso dso) {
  if (dso.path.size() > kMaxNameLength) check(name_too_long());
  return ReaderPort::intern_dso(std::move(dso));
}

Evsel& Destination::evsel(std::string_view name, std::string_view unit) {
  if (std::max(name.size(), unit.size()) > kMaxNameLength) check(name_too_long());
  if (++nr_events_ > kMostEvents)
    fail(ErrorCode::limit, "more events than the limit of " + std::to_string(kMostEvents));
  return ReaderPort::evsel(name, unit);
}

void Destination::describe(const Fact& fact) const {
  if (options_.describe && !options_.describe(fact))
    fail(ErrorCode::canceled, "the describe callback said stop");
}

LocationId Destination::intern_frame(const Frame& frame, DsoId dso, std::uint64_t symbol_start,
                                     bool has_own_file) {
  if (std::max(frame.function.size(), frame.file.size()) > kMaxNameLength) check(name_too_long());
  return ReaderPort::intern_frame(frame, dso, symbol_start, has_own_file);
}

void Destination::limit_expansion(std::uint64_t size) {
  if (original_size_) return;
  original_size_ = size;
  frames_left_ = std::max(std::uint64_t{64} << 20, 256 * size);
}

void Destination::expand(std::uint64_t nr_frames) {
  if (nr_frames > frames_left_) {
    fail(ErrorCode::limit,
         "it expands past the limit of 67,108,864 frames, or 256 for each byte of the file");
  }
  frames_left_ -= nr_frames;
}

void Destination::add(Evsel& evsel, const Sample& sample) {
  constexpr std::size_t kFramesLikeRow = 12;
  if (!sample.internal.chain.empty()) expand(sample.internal.chain.size() + kFramesLikeRow);
  if (!options_.times.empty() && !is_wanted(sample.time)) return;
  check(ReaderPort::add(evsel, sample));
  first_added_ = std::min(first_added_, sample.time);
  last_added_ = std::max(last_added_, sample.time);
}

void Destination::add_time_span(std::uint64_t latest, std::int64_t ended_at) {
  latest = std::max(latest, last_added_);
  if (first_added_ == 0 || first_added_ > last_added_ || latest > INT64_MAX) return;
  add_info({.time = std::max<std::int64_t>(
                0, std::max<std::int64_t>(ended_at, 0) - static_cast<std::int64_t>(latest - first_added_)),
            .duration = static_cast<std::int64_t>(last_added_ - first_added_)});
  first_added_ = UINT64_MAX;
}

void Destination::report_progress(std::uint64_t done, std::uint64_t total) const {
  if (options_.progress && !options_.progress(done, total))
    fail(ErrorCode::canceled, "the progress callback said stop");
}

}  // namespace PERFHIST_NAMESPACE::read
