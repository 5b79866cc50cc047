#include "analysis/timeline/spike_finder.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <tuple>

#include "analysis/timeline/spike_cause.hpp"
#include "perfhist/detail/base/worker_pool.hpp"

namespace PERFHIST_NAMESPACE::timeline {
namespace {

class SpikeFinder {
 public:
  SpikeFinder(const SeriesSet& set, WakeChains* chains, std::uint32_t max_threads)
      : activity_(set.activity()), set_(set), chains_(chains), max_threads_(max_threads) {}

  /// Non-maximum suppression: a candidate stays unless a stronger one already covers it.
  std::vector<FoundSpike> find() const {
    constexpr std::size_t kMaxSpikes = 20;  // As `find_spikes` promises.
    std::vector<FoundSpike> spikes;
    for (FoundSpike& candidate : refined(strongest_distinct(scan()))) {
      const auto covering =
          std::ranges::find_if(spikes, [&](const FoundSpike& each) { return suppresses(each, candidate); });
      if (covering != spikes.end()) {
        if (covering->state == candidate.state) add_thread(*covering, candidate);
      } else if (spikes.size() < 2 * kMaxSpikes && has_large_effect(candidate, spikes)) {
        find_cause(set_, candidate);
        if (chains_ != nullptr && candidate.state == ThreadState::blocked) chains_->explain(candidate);
        spikes.push_back(candidate);
      }
    }
    drop_waits_of_holders(spikes);
    mark_edges(spikes);
    for (FoundSpike& spike : spikes) {
      const bool is_sum = spike.segment.series == set_.combined();
      spike.rank = spike.strength() * (is_sum ? 1 : static_cast<double>(spike.threads.size()));
      if (!spike.threads.empty())
        std::sort(spike.threads.begin() + 1, spike.threads.end(),
                  [](const FoundThread& a, const FoundThread& b) { return a.thread.tid < b.thread.tid; });
    }
    sort_by_rank(spikes);
    spikes.resize(std::min(spikes.size(), kMaxSpikes));
    return spikes;
  }

 private:
  std::vector<Anomaly> scan() const {
    std::vector<Anomaly> combined, stalls;
    WorkerPool pool(max_threads_);
    pool.add([&] { combined = find_excesses(set_, set_.combined(), set_.size()); });
    if (!activity_.has_spans()) pool.add([&] { stalls = find_stalls(set_); });
    std::vector<Anomaly> anomalies = find_excesses(set_, 0, set_.combined());
    pool.finish();
    for (const std::vector<Anomaly>* more : {&stalls, &combined})
      anomalies.insert(anomalies.end(), more->begin(), more->end());
    return anomalies;
  }

  std::vector<Anomaly> strongest_distinct(std::vector<Anomaly> anomalies) const {
    constexpr std::size_t kMaxRefined = 64;  // Each costs another pass over its samples.
    std::erase_if(anomalies, [&](const Anomaly& each) { return !is_large(each) || is_mild(each); });
    std::sort(anomalies.begin(), anomalies.end(), [&](const Anomaly& a, const Anomaly& b) {
      return a.strength() != b.strength() ? a.strength() > b.strength() : comes_before(a, b);
    });
    std::vector<Anomaly> kept;
    for (const Anomaly& rough : anomalies) {
      if (kept.size() == kMaxRefined) break;
      if (std::ranges::none_of(kept, [&](const Anomaly& each) { return is_duplicate(each, rough); }))
        kept.push_back(rough);
    }
    return kept;
  }

  /// The pieces of the anomalies that are significant, by rank.
  std::vector<FoundSpike> refined(const std::vector<Anomaly>& anomalies) const {
    std::vector<std::vector<FoundSpike>> pieces(anomalies.size());
    in_parallel(max_threads_, anomalies.size(), [&](std::size_t index) {
      for (const Anomaly& piece : refine(set_, anomalies[index])) {
        if (FoundSpike spike{piece}; is_large(piece) && assess(spike)) pieces[index].push_back(spike);
      }
    });
    std::vector<FoundSpike> candidates;
    for (const std::vector<FoundSpike>& some : pieces)
      candidates.insert(candidates.end(), some.begin(), some.end());
    sort_by_rank(candidates);
    return candidates;
  }

  bool comes_before(const Anomaly& a, const Anomaly& b) const {
    const auto place = [&](const Anomaly& each) {
      const bool is_combined = each.segment.series == set_.combined();
      return std::tuple(each.segment.start, each.segment.end, is_combined,
                        is_combined ? 0 : activity_.threads()[each.segment.series].tid, each.is_stall());
    };
    if (place(a) != place(b) || a.function == b.function) return place(a) < place(b);
    return activity_.comes_before(a.function, b.function);
  }

  void sort_by_rank(std::vector<FoundSpike>& spikes) const {
    std::sort(spikes.begin(), spikes.end(), [&](const FoundSpike& a, const FoundSpike& b) {
      if (a.is_at_edge != b.is_at_edge) return b.is_at_edge;
      return a.rank != b.rank ? a.rank > b.rank : comes_before(a, b);
    });
  }

  bool is_large(const Anomaly& anomaly) const {
    if (anomaly.is_stall()) return anomaly.segment.length() >= kShortestStall;
    return anomaly.segment.length() >= kShortestSpike &&
           anomaly.excess() >= kShortestSpike * set_.thread_rate();
  }

  /// Whether it is too far below the bounds of `has_large_effect` to be worth refining.
  bool is_mild(const Anomaly& rough) const {
    constexpr double kMildRatio = 2.5;   // To what is usual.
    constexpr double kMildDivisor = 10;  // A mild excess is less than one thread's time over this.
    return !rough.is_stall() && rough.amount < kMildRatio * rough.expected() &&
           rough.excess() < rough.segment.length() * set_.thread_rate() / kMildDivisor;
  }

  static bool is_duplicate(const Anomaly& a, const Anomaly& b) {
    // The callers and callees of what spiked all share this much of its segment, so one of them is enough.
    constexpr double kMinOverlap = 0.9;
    return a.segment.series == b.segment.series && a.is_stall() == b.is_stall() &&
           a.segment.overlap(b.segment) >= kMinOverlap * std::max(a.segment.length(), b.segment.length());
  }

  /// Gives the spike its thread, state and rank. Returns false if it may be chance, or has no run around it.
  bool assess(FoundSpike& spike) const {
    constexpr double kMaxPartOfRun = 0.55;  // What lasts clearly longer than the rest is itself the usual.
    constexpr double kWaitDiscount =
        4;  // A wait is mostly caused by what ran at the time, which ranks higher.
    const Segment& segment = spike.segment;
    if (segment.length() > kMaxPartOfRun * set_.duration()) return false;
    const SeriesSet::Items inside = set_.items(segment);
    // How many samples the series has in so long a time elsewhere.
    const double nr_usual = static_cast<double>(set_.items(segment.series).size() - inside.size()) *
                            segment.length() / (set_.duration() - segment.length());
    spike.rank = spike.strength() / kWaitDiscount;
    if (spike.is_stall()) {
      spike.thread = segment.series == set_.combined() ? kNone : segment.series;
      spike.state = ThreadState::unknown;
      return is_significant_stall(spike, inside, nr_usual);
    }
    const std::vector<std::uint32_t> own = set_.with_function(inside, spike.function);
    if (own.empty()) return false;
    if (const bool ran = find_thread_and_state(spike, own); !ran) return is_significant_wait(spike, nr_usual);
    spike.rank = spike.strength();
    return is_significant_work(spike, inside, static_cast<double>(own.size()));
  }

  /// `own` are the items that have the spike's function. Returns whether it is work, and not a wait.
  bool find_thread_and_state(FoundSpike& spike, SeriesSet::Items own) const {
    // Work that spikes on a busy machine is preempted for much of its time.
    constexpr double kMinRunningPart = 0.25;
    std::map<std::pair<std::int32_t, std::uint32_t>, std::int64_t> by_thread;
    std::array<std::int64_t, kStateNames.size()> by_state{};
    for (const std::uint32_t index : own) {
      const Activity::Row& row = set_.row_of(index);
      by_thread[{activity_.threads()[row.thread].tid, row.thread}] += set_.item(index).period;
      by_state[static_cast<std::size_t>(row.state)] += set_.item(index).period;
    }
    spike.thread =
        std::ranges::max_element(by_thread, {}, [](const auto& each) { return each.second; })->first.second;
    const auto running = static_cast<double>(by_state[static_cast<std::size_t>(ThreadState::running)]);
    const bool ran = running >= kMinRunningPart * spike.amount;
    spike.state = ran ? ThreadState::running
                      : static_cast<ThreadState>(std::ranges::max_element(by_state) - by_state.begin());
    return ran;
  }

  bool is_significant_stall(const FoundSpike& spike, SeriesSet::Items inside, double nr_usual) const {
    constexpr double kMinMissed = 10;      // A gap of fewer samples comes by chance.
    constexpr double kMinBusyPart = 0.02;  // A thread that runs less than this is idle, not stalled.
    // At a set frequency the period varies, and while it is long the usual work gives few samples. The kernel
    // may write a new period into the sample before the gap, so those at both ends count.
    double period = 0;
    for (const std::uint32_t index : inside)
      period = std::max(period, static_cast<double>(set_.item(index).period));
    return nr_usual >= kMinMissed && spike.expected() >= kMinMissed * period &&
           spike.segment.usual_rate >= kMinBusyPart * set_.thread_rate();
  }

  bool is_significant_wait(const FoundSpike& spike, double nr_usual) const {
    // The excess, as a part of the segment. Any thread is preempted more at some times than at others.
    constexpr double kMinBlockedPart = 0.2, kMinPreemptedPart = 0.5;
    constexpr double kMinUsual = 5;  // A thread that has fewer samples in such a time is idle.
    const double min_part = spike.state == ThreadState::preempted ? kMinPreemptedPart : kMinBlockedPart;
    return spike.excess() >=
               std::max(kShortestStall, min_part * spike.segment.length()) * set_.thread_rate() &&
           nr_usual >= kMinUsual;
  }

  /// A likelihood-ratio test of the number of samples. Spans are measured, not sampled, and need none.
  bool is_significant_work(const FoundSpike& spike, SeriesSet::Items inside, double nr_samples) const {
    constexpr double kMinorDivisor = 10;  // An excess under all that ran over this slows nothing much.
    constexpr double kMinSamples = 5;     // The test's approximation needs about this many.
    constexpr double kMinLlr = 12;        // About five standard deviations, as so many segments are tried.
    double running = 0;
    for (const std::uint32_t index : inside) {
      if (set_.row_of(index).state == ThreadState::running)
        running += static_cast<double>(set_.item(index).period);
    }
    if (spike.excess() < running / kMinorDivisor) return false;
    return activity_.has_spans() ||
           (nr_samples >= kMinSamples && spike.strength() * nr_samples / spike.amount >= kMinLlr);
  }

  /// The spike of those that wait for a thread already tells what that one waited for.
  static void drop_waits_of_holders(std::vector<FoundSpike>& spikes) {
    std::vector<FoundSpike> kept;
    for (const FoundSpike& spike : spikes) {
      const auto tells_it = [&](const FoundSpike& other) {
        return !other.wakers.empty() && other.wakers.back().state == ThreadState::blocked &&
               spike.has_thread(other.wakers.back().thread.tid) &&
               other.segment.coincides_with(spike.segment);
      };
      const bool is_lone_wait =
          spike.state == ThreadState::blocked && spike.threads.size() == 1 && spike.wakers.empty();
      if (!is_lone_wait || std::ranges::none_of(spikes, tells_it)) kept.push_back(spike);
    }
    spikes = std::move(kept);
  }

  void add_thread(FoundSpike& spike, FoundSpike& alike) const {
    if (spike.thread == kNone || alike.thread == kNone || has_thread_of(spike, alike)) return;
    find_cause(set_, alike);
    spike.threads.push_back(alike.threads[0]);
  }

  bool has_thread_of(const FoundSpike& spike, const FoundSpike& other) const {
    return spike.thread == kNone || other.thread == kNone ||
           spike.has_thread(activity_.threads()[other.thread].tid);
  }

  /// Another thread's spike at the same time is one of its own, unless it says nothing of that thread's code:
  /// it lacked a CPU while others were busy or lacked one too, or the samples of both stopped.
  bool suppresses(const FoundSpike& strong, const FoundSpike& weak) const {
    const bool lacks_cpu = weak.state == ThreadState::preempted &&
                           (strong.state == ThreadState::running || strong.state == ThreadState::preempted);
    if (!has_thread_of(strong, weak) && !lacks_cpu && !(strong.is_stall() && weak.is_stall())) return false;
    constexpr double kSideEffectRatio =
        10;  // What is this many times weaker, at the same time, is a side effect.
    constexpr double kMaxLengthRatio = 5;  // Beyond this, one is a spike of its own within a long phase.
    const Segment &a = strong.segment, &b = weak.segment;
    if (a.coincides_with(b) || (strong.function == weak.function && a.overlap(b) > b.length() / 2))
      return true;
    const double shorter = std::min(a.length(), b.length()), longer = std::max(a.length(), b.length());
    const bool is_part = 2 * a.overlap(b) >= shorter;
    return is_part && (weak.rank < strong.rank / kSideEffectRatio || longer <= kMaxLengthRatio * shorter);
  }

  /// What is usual here leaves out the stronger spikes, as one of those would make all the rest of the run
  /// look unusual.
  bool has_large_effect(const FoundSpike& spike, const std::vector<FoundSpike>& stronger) const {
    // A thread that gets a CPU to itself does twice as much of everything, so the ratio must be well above 2.
    constexpr double kLargeRatio = 3;
    // Less will do for an excess of this many threads' time.
    constexpr double kFairRatio = 2.3, kManyThreads = 0.5;
    // Any ratio will do if the function's share of the series rises by this too, which a free CPU cannot
    // cause.
    constexpr double kLargeShareGain = 0.25, kSomeThreads = 0.25;

    if (spike.is_stall()) return true;
    const std::uint32_t series = spike.segment.series;
    const double length = spike.segment.length(), inside = set_.amount_of(set_.items(spike.segment));
    double amount = spike.segment.usual_rate * set_.duration() - spike.amount;
    double outside = set_.amount_of(set_.items(series)) - inside, duration = set_.duration() - length;
    for (const FoundSpike& other : stronger) {
      Segment left_out = other.segment;
      // It stays in if it is mostly within this spike, or most of what is left to compare with.
      if (2 * left_out.overlap(spike.segment) > left_out.length() || left_out.length() > duration / 2)
        continue;
      left_out.series = series;
      duration -= left_out.length();
      outside -= set_.amount_of(set_.items(left_out));
      amount -= set_.amount_of(set_.items(left_out), spike.function);
    }
    const double usual = amount / duration * length;
    const double threads = (spike.amount - usual) / (length * set_.thread_rate());
    return spike.amount >= kLargeRatio * usual ||
           (spike.amount >= kFairRatio * usual && threads >= kManyThreads) ||
           (threads >= kSomeThreads && outside > 0 &&
            spike.amount / inside - amount / outside >= kLargeShareGain);
  }

  /// Starting up and shutting down differ from the rest of any run. They reach as far as spikes go on from
  /// either end without a pause.
  void mark_edges(std::vector<FoundSpike>& spikes) const {
    // A pause is the run over this, but in nanoseconds longer than the shortest spike and brief to a user.
    constexpr double kPauseDivisor = 20, kShortestPause = 30e6, kLongestPause = 250e6;
    // A spike longer than the run over this is a phase, and no reason to set aside what happens in it.
    constexpr double kPhaseDivisor = 5;
    const auto pause = static_cast<std::uint64_t>(
        std::clamp(set_.duration() / kPauseDivisor, kShortestPause, kLongestPause));
    std::uint64_t startup_end = activity_.start(), shutdown_start = activity_.end();
    for (std::size_t round = 0; round < spikes.size(); ++round) {
      for (FoundSpike& spike : spikes) {
        const bool is_first = spike.segment.start < startup_end + pause;
        const bool is_last = spike.segment.end + pause > shutdown_start;
        const bool is_brief = spike.segment.length() < set_.duration() / kPhaseDivisor;
        if (is_first && is_brief) startup_end = std::max(startup_end, spike.segment.end);
        if (is_last && is_brief) shutdown_start = std::min(shutdown_start, spike.segment.start);
        spike.is_at_edge |= is_first || is_last;
      }
    }
  }

  const Activity& activity_;
  const SeriesSet& set_;
  WakeChains* chains_;
  std::uint32_t max_threads_;
};

}  // namespace

std::vector<FoundSpike> select_spikes(const SeriesSet& set, WakeChains* chains, std::uint32_t max_threads) {
  return SpikeFinder(set, chains, max_threads).find();
}

}  // namespace PERFHIST_NAMESPACE::timeline
