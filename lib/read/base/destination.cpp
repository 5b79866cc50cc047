#include "read/base/destination.hpp"

#include <absl/strings/str_join.h>

#include <algorithm>
#include <cmath>

namespace PERFHIST_NAMESPACE::read {
namespace {

constexpr std::size_t kMostEvents = 16384, kMostFields = 256;
constexpr std::uint64_t kWhole = 1'000'000'000;  // Of a relative range.

}  // namespace

void Destination::check_options() const {
  const bool has_fields = !options_.fields.empty() || !options_.weight.empty();
  if (int{options_.wall != Wall::no} + int{options_.mem_mode} + int{has_fields} > 1)
    fail(ErrorCode::invalid, "wall time, mem mode and the fields of tracepoints exclude each other");
  if (options_.fields.size() > kMostFields) fail(ErrorCode::limit, "more fields than the limit of 256");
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
    // A span may reach past the first or the last sample.
    const std::uint64_t from = range.start == 0 ? 0 : start;
    range = range.end == kWhole ? TimeRange{from} : start < end ? TimeRange{from, end - 1} : TimeRange{1, 0};
  }
  settle_windows();
}

void Destination::settle_windows() {
  std::vector<TimeWindows::Window> windows;
  for (const TimeRange& range : options_.times)
    windows.emplace_back(range.start, std::min(range.end, kUntimed - 1));
  windows_ = TimeWindows(std::move(windows));
}

void Destination::refuse_time_ranges() const {
  if (!options_.times.empty()) fail(ErrorCode::not_kept, "its samples have no times to filter by");
}

bool Destination::is_chosen(std::string_view name) const {
  return options_.events.empty() || std::ranges::any_of(options_.events, [&](const std::string& wanted) {
           return names_event(wanted, name);
         });
}

void Destination::check_chosen_events() const {
  for (const std::string& wanted : options_.events) {
    if (std::ranges::any_of(event_names_, [&](const std::string& name) { return names_event(wanted, name); }))
      continue;
    if (wanted == kWallEvent && options_.wall == Wall::yes)
      fail(ErrorCode::not_kept,
           "it has no wall time, which comes from a perf.data of `perf record --switch-events`");
    if (options_.wall == Wall::yes && std::ranges::count(event_names_, kWallEvent) != 0)
      fail(ErrorCode::not_kept,
           "wall time is one event that is made of the others, so it has no '" + wanted + "'");
    const std::string known = absl::StrJoin(event_names_, ", ");
    fail(ErrorCode::not_kept, "it has no event '" + wanted + "'; it has " + (known.empty() ? "none" : known));
  }
}

void Destination::take_only_samples() {
  if (options_.mem_mode)
    fail(ErrorCode::not_kept, "it has no memory accesses; record with `perf mem record`");
  if (!options_.fields.empty() || !options_.weight.empty())
    fail(ErrorCode::invalid, "only the tracepoints of a perf.data have fields");
  if (options_.wall == Wall::yes && options_.events.empty()) options_.events.emplace_back(kWallEvent);
}

DsoId Destination::intern_dso(Dso dso) {
  if (dso.path.size() > kMaxNameLength) check(name_too_long());
  return ReaderPort::intern_dso(std::move(dso));
}

Evsel& Destination::evsel(std::string_view name, std::string_view unit) {
  if (std::max(name.size(), unit.size()) > kMaxNameLength) check(name_too_long());
  if (event_names_.size() == kMostEvents)
    fail(ErrorCode::limit, "more events than the limit of " + std::to_string(kMostEvents));
  event_names_.emplace_back(options_.events.empty() ? "" : name);
  Evsel& evsel = ReaderPort::evsel(name, unit);
  const std::int64_t factor = unit_ratio(unit, evsel.unit());
  if (factor == 0) check(units_differ(evsel.name(), std::string(unit), evsel.unit()));
  if (factor != 1) factors_[&evsel] = factor;
  if (!is_chosen(name)) {
    is_left_out_.resize(std::max<std::size_t>(is_left_out_.size(), evsel.index() + 1));
    is_left_out_[evsel.index()] = true;
  }
  return evsel;
}

void Destination::warn(WarningKind kind, std::uint64_t number, std::uint64_t total) {
  if (!is_live_ || kind == WarningKind::trailing_text)
    return ReaderPort::warn(
        {.kind = kind, .subject = source_, .number = number, .total = total, .is_live = is_live_});
  // A warning cannot be taken back, and a share of the first few stacks says little.
  constexpr std::uint64_t kFewest = 10;
  const bool is_new = !has_warned(kind);
  if (is_new && !has_ended_ && total != 0 && number < kFewest) return;
  auto& told = told_[kind];
  if (!is_new && told == std::pair(number, total)) return;
  ReaderPort::warn({.kind = kind,
                    .subject = source_,
                    .number = number - told.first,
                    .total = total - told.second,
                    .is_live = true,
                    .is_running = true});
  told = {number, total};
}

void Destination::describe(const Fact& fact) const {
  if (options_.describe && !options_.describe(fact))
    fail(ErrorCode::canceled, "the describe callback said stop");
}

LocationId Destination::intern_frame(const Frame& frame, DsoId dso, std::uint64_t symbol_start,
                                     bool has_own_file, std::uint32_t start_line) {
  if (std::max(frame.function.size(), frame.file.size()) > kMaxNameLength) check(name_too_long());
  return ReaderPort::intern_frame(frame, dso, symbol_start, has_own_file, start_line);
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
  if (!is_chosen(evsel)) return;
  factors_.empty() ? add_in_ranges(evsel, sample) : add_converted(evsel, sample);
}

[[gnu::noinline]] void Destination::add_converted(Evsel& evsel, Sample sample) {
  const auto factor = factors_.find(&evsel);
  if (factor != factors_.end() &&
      __builtin_mul_overflow(sample.weight.period, factor->second, &sample.weight.period))
    check(total_overflows());
  add_in_ranges(evsel, sample);
}

void Destination::add_in_ranges(Evsel& evsel, const Sample& sample) {
  const bool is_cut = evsel.has_spans() && time_quantum() != 0 && sample.time != kUntimed;
  if (options_.times.empty()) [[likely]]
    return is_cut ? add_by_bucket(evsel, sample) : add_whole(evsel, sample);
  windows_.for_each_part(sample.time, sample.weight, evsel.has_spans(),
                         [&](std::uint64_t time, const Weight& weight) {
                           Sample part = sample;
                           part.time = time;
                           part.weight = weight;
                           is_cut ? add_by_bucket(evsel, part) : add_whole(evsel, part);
                         });
}

void Destination::add_by_bucket(Evsel& evsel, Sample span) {
  constexpr std::uint64_t kMostCuts = std::uint64_t{1} << 21;
  for (std::int64_t left = span.weight.period;;) {
    const std::uint64_t room = time_quantum() - span.time % time_quantum();
    span.weight.period = magnitude(left) > room ? static_cast<std::int64_t>(room) : left;
    add_whole(evsel, span);
    left -= span.weight.period;
    if (left <= 0) return;
    if (!is_live_ && ++nr_cuts_ > kMostCuts)
      fail(ErrorCode::limit,
           "its waits cross more buckets of time than the limit of 2,097,152; use a longer time quantum");
    span.time += room;
    span.weight.count = 0;
  }
}

void Destination::add_whole(Evsel& evsel, const Sample& sample) {
  check(ReaderPort::add(evsel, sample));
  if (sample.time == kUntimed) return;
  first_added_ = std::min(first_added_, sample.time);
  last_added_ = std::max(last_added_, sample.time);
}

void Destination::add_time_span(std::uint64_t clock, std::int64_t date) {
  if (first_added_ == 0 || first_added_ > last_added_ || std::max(clock, last_added_) > INT64_MAX) return;
  ProfileInfo info{.duration = static_cast<std::int64_t>(last_added_ - first_added_)};
  const std::int64_t offset = std::max<std::int64_t>(date, 0) - static_cast<std::int64_t>(clock);
  std::int64_t time = 0;
  if (date > 0 && !__builtin_add_overflow(offset, first_added_, &time) && time > 0)
    std::tie(info.time, info.clock_offset) = std::pair(time, offset);
  add_info(info);
  forget_time_span();
}

void Destination::report_progress(std::uint64_t done, std::uint64_t total) const {
  if (options_.progress && !options_.progress(done, total))
    fail(ErrorCode::canceled, "the progress callback said stop");
}

}  // namespace PERFHIST_NAMESPACE::read
