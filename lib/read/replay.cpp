// A replay reads the whole profile into an evlist of its own, but keeps its samples in a list, not in rows.
#include <algorithm>
#include <deque>
#include <unordered_map>

#include "perfhist/detail/importer.hpp"
#include "read/format.hpp"

namespace perfhist {
namespace {

using detail::Access;

struct TimedRow {
  std::uint64_t time;
  Evsel* evsel;
  detail::RowRecord row;
};

class Recorder : public read::Destination {
 public:
  Recorder(Evlist& evlist, const ReadOptions& options, const std::string& path, std::deque<TimedRow>& samples)
      : Destination(evlist, options, path), samples_(samples) {}

 private:
  void deliver(Evsel& evsel, const Sample& sample) override {
    detail::RowRecord row{};
    read::check(detail::intern_sample(Access::state(evsel), sample, Access::traits(evsel), row));
    samples_.push_back({sample.time, &evsel, row});
  }

  std::deque<TimedRow>& samples_;
};

class ListReplay : public Replay {
 public:
  ListReplay(Evlist& evlist, std::uint64_t window)
      : state_(Access::state(evlist)), recording_(state_.retention.options()), window_(window) {}

  Status load(Evlist& evlist, const std::string& path, const ReadOptions& options) {
    Recorder recorder(recording_, options, path, samples_);
    recorder.use_symbolizer_of(evlist);
    flaw_ = read::read_path(path, recorder);
    if (!flaw_.ok() && (flaw_.code() != ErrorCode::truncated || samples_.empty())) return flaw_;
    std::sort(samples_.begin(), samples_.end(),
              [](const TimedRow& a, const TimedRow& b) { return a.time < b.time; });
    if (!samples_.empty()) first_time_ = samples_.front().time;
    last_window_ = samples_.empty() ? 0 : window_of(samples_.back());

    detail::EvselMatcher evsels(evlist);
    for (std::size_t index = 0; index < recording_.nr_evsels(); ++index) {
      evsel_of_[&recording_.evsel(index)] = &evsels.match(recording_.evsel(index));
    }
    for (const std::string& warning : recording_.warnings()) state_.warnings.add(warning);
    state_.lost_samples += recording_.lost_samples();
    return {};
  }

  std::uint64_t nr_windows_left() const override { return last_window_ + 1 - next_window_; }

  Status next() override {
    if (next_window_ > last_window_) return {ErrorCode::invalid, "the replay has no window left"};
    detail::Importer importer(Access::state(recording_).store, state_.store, state_.retention, false);
    for (; !samples_.empty() && window_of(samples_.front()) == next_window_; samples_.pop_front()) {
      const detail::Budget::Scope scope(state_.budget);
      detail::RowRecord row = samples_.front().row;
      detail::RowTable& rows = Access::rows(*evsel_of_.at(samples_.front().evsel));
      const detail::ContextId context = importer.context(row.context);
      if (!detail::multiply(row.weight, state_.scale) ||
          !rows.add(state_.budget.row_for(rows, Table::samples, context, importer.stack(row.stack)),
                    row.weight)) {
        return detail::total_overflows();
      }
    }
    return next_window_++ == last_window_ ? flaw_ : Status();
  }

 private:
  std::uint64_t window_of(const TimedRow& sample) const { return (sample.time - first_time_) / window_; }

  detail::EvlistState& state_;
  Evlist recording_;
  std::deque<TimedRow> samples_;
  std::unordered_map<const Evsel*, Evsel*> evsel_of_;
  Status flaw_;
  std::uint64_t window_;
  std::uint64_t first_time_ = 0;
  std::uint64_t next_window_ = 0;
  std::uint64_t last_window_ = 0;
};

}  // namespace

Result<std::unique_ptr<Replay>> create_replay(Evlist& evlist, const std::string& path, std::uint64_t window,
                                              const ReadOptions& options) {
  if (window == 0) return Status{ErrorCode::invalid, "a replay's window must be longer than 0"};
  auto replay = std::make_unique<ListReplay>(evlist, window);
  PERFHIST_TRY(replay->load(evlist, path, options));
  return std::unique_ptr<Replay>(std::move(replay));
}

}  // namespace perfhist
