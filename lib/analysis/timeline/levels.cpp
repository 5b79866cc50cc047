// The rows hold the levels of now, so those of any earlier time follow from the log, however much of that has
// been dropped.
#include "analysis/timeline/levels.hpp"

#include <algorithm>
#include <map>
#include <utility>
#include <vector>

#include "perfhist/detail/base/partition.hpp"
#include "perfhist/detail/view/keys/frame_key.hpp"

namespace PERFHIST_NAMESPACE::timeline {
namespace {

using namespace detail;

/// A stack only grows if its lowest level in each of so many parts of the time never falls, and rises so
/// often. Passing allocations do not change the lowest level, and a start-up raises it once or twice.
constexpr std::uint64_t kNrParts = 16;
constexpr std::uint32_t kLeastRises = 3;
constexpr std::size_t kMostGrowths = 20;

/// All rows with one path of functions.
struct PathLevel {
  void change(std::uint64_t new_part, std::int64_t amount, std::uint64_t time) {
    move_to(new_part);
    level += amount;
    floor = std::min(floor, level);
    if (amount > 0) last_rise = time;
  }

  /// A part with no change has the level for its floor.
  void move_to(std::uint64_t new_part) {
    for (; part < new_part; ++part) {
      has_fallen |= floor < last_floor;
      nr_rises += floor > last_floor ? 1 : 0;
      last_floor = std::exchange(floor, level);
    }
  }

  std::vector<LocationId> path;
  std::int64_t level = 0, first_level = 0, floor = 0, last_floor = 0;
  std::uint64_t part = 0, last_rise = 0;
  std::uint32_t nr_rises = 0;
  bool has_fallen = false;
};

struct LevelChange {
  std::uint64_t time;
  std::int64_t amount;
  std::uint32_t path;
};

class Levels {
 public:
  Levels(Evsel& evsel, StreamNames& names) : evsel_(evsel), state_(Access::state(evsel)), names_(names) {}

  Status collect(Selection& selection) {
    const TimeWindows times = selection.logged_times();
    selection.drop_windows();
    selection.take_empty_rows();
    std::vector<std::uint32_t> path_of(Access::rows(evsel_)[Table::samples].size(), kNone);
    const auto add_row = [&](const SelectedRow& row) {
      if (!row.shows_leaf) return;
      paths_[path_of[to_index(row.id)] = intern(row.path())].level += row.weight.period;
    };
    PERFHIST_TRY(selection.for_each(evsel_, add_row).status());
    names_.tables = state_.store.tables();
    std::uint64_t sum = magnitude(Access::rows(evsel_)[Table::samples].magnitudes().period);
    for_each_logged(state_, Access::rows(evsel_), TimeWindows({{times.first(), kUntimed}}),
                    [&](const LoggedSample& sample) {
                      const bool is_shown = times.overlaps(sample.time, sample.time);
                      if (is_shown)
                        start_ = std::min(start_, sample.time), end_ = std::max(end_, sample.time + 1);
                      const std::uint32_t path = path_of[to_index(sample.row)];
                      sum += sum <= INT64_MAX ? magnitude(sample.weight.period) : 0;
                      if (path == kNone || sum > INT64_MAX) return;
                      paths_[path].level -= sample.weight.period;
                      if (is_shown) changes_.push_back({sample.time, sample.weight.period, path});
                    });
    std::ranges::sort(changes_, {},
                      [](const LevelChange& each) { return std::pair(each.time, ~each.amount); });
    return sum <= INT64_MAX ? Status() : total_overflows();
  }

  Timeline timeline(std::uint32_t nr_slices) {
    Timeline timeline{.start = std::min(start_, end_), .end = end_, .is_of_levels = true};
    if (timeline.start == timeline.end) return timeline;
    cut_into(timeline, nr_slices);
    TimelineThread& all = timeline.threads.emplace_back();
    all.periods.fill(std::vector<std::int64_t>(timeline.nr_slices));
    std::vector<std::int64_t>& highest = all.periods[0];
    std::int64_t level = 0;
    for (PathLevel& path : paths_) level += path.first_level = path.floor = path.last_floor = path.level;
    const std::uint64_t part_length = (end_ - start_ - 1) / kNrParts + 1;
    std::size_t nr_begun = 0;
    for (const LevelChange& change : changes_) {
      for (; nr_begun <= (change.time - start_) / timeline.slice_length; ++nr_begun)
        highest[nr_begun] = level;
      paths_[change.path].change((change.time - start_) / part_length, change.amount, change.time);
      level += change.amount;
      // Changes of one moment have no order.
      if (&change == &changes_.back() || (&change)[1].time != change.time)
        highest[nr_begun - 1] = std::max(highest[nr_begun - 1], level);
    }
    std::fill(highest.begin() + static_cast<std::ptrdiff_t>(nr_begun), highest.end(), level);
    timeline.growths = growths();
    return timeline;
  }

 private:
  KeyValue function_at(const Tables& tables, LocationId location) const {
    return frame_value({tables, names_.naming}, FrameKey::function, location);
  }

  std::uint32_t intern(std::span<const LocationId> path) {
    std::vector<std::uint32_t> key;
    for (const LocationId location : path) {
      state_.resolver.resolve(location);
      key.push_back(functions_.classify(
          location, [&](LocationId id) { return function_at(state_.store.tables(), id); }));
    }
    const auto [found, is_new] = by_functions_.try_emplace(std::move(key), paths_.size());
    if (is_new) paths_.push_back({{path.begin(), path.end()}});
    return static_cast<std::uint32_t>(found->second);
  }

  std::vector<Growth> growths() {
    for (PathLevel& path : paths_)
      path.move_to(kNrParts + 1);  // The level at the end counts as one more part.
    std::erase_if(paths_,
                  [](const PathLevel& path) { return path.has_fallen || path.nr_rises < kLeastRises; });
    std::ranges::sort(paths_, [&](const PathLevel& a, const PathLevel& b) {
      if (a.level - a.first_level != b.level - b.first_level)
        return a.level - a.first_level > b.level - b.first_level;
      return std::ranges::lexicographical_compare(a.path, b.path, [&](LocationId x, LocationId y) {
        return std::is_lt(compare(names_.tables, KeyOrder::text, function_at(names_.tables, x),
                                  function_at(names_.tables, y)));
      });
    });
    std::vector<Growth> found;
    for (const PathLevel& path : std::span(paths_).first(std::min(paths_.size(), kMostGrowths))) {
      found.push_back({path.first_level, path.level, path.last_rise});
      for (const LocationId location : path.path) found.back().path.push_back(names_.frame(location));
    }
    return found;
  }

  Evsel& evsel_;
  EvlistState& state_;
  StreamNames& names_;
  Partition<LocationId> functions_;
  std::map<std::vector<std::uint32_t>, std::size_t> by_functions_;
  std::vector<PathLevel> paths_;
  std::vector<LevelChange> changes_;
  std::uint64_t start_ = UINT64_MAX, end_ = 0;
};

}  // namespace

Result<Timeline> timeline_of_levels(Evsel& evsel, Selection& selection, std::uint32_t nr_slices,
                                    StreamNames& names) {
  if (evsel.scale() != 1)
    return Status(ErrorCode::not_kept, "the levels of '" + evsel.name() + "' were lost to decay");
  Levels levels(evsel, names);
  PERFHIST_TRY(levels.collect(selection));
  return levels.timeline(nr_slices);
}

}  // namespace PERFHIST_NAMESPACE::timeline
