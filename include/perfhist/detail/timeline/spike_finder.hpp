#pragma once
#include <algorithm>
#include <array>
#include <map>
#include <tuple>
#include <vector>

#include "perfhist/detail/base/worker_pool.hpp"
#include "perfhist/detail/timeline/departures.hpp"

namespace PERFHIST_NAMESPACE::detail {

struct FoundSpike : Departure {
  std::uint32_t thread = 0;  ///< `kNone` if all threads stalled.
  ThreadState state = ThreadState::running;
  bool is_at_edge = false;
  std::span<const LocationId> path = {};  ///< Leaf first. Empty for a stall.
  std::uint32_t cause = 0;                ///< Where `function` is in the path.
  double rank = 0;
};

/// Makes one spike of the departures that happen together, and explains it.
class SpikeFinder {
 public:
  SpikeFinder(const Activity& activity, bool is_in_nanoseconds)
      : activity_(activity), lanes_(activity, is_in_nanoseconds) {}

  /// Strongest first, and those at the edges last.
  std::vector<FoundSpike> find(std::uint32_t max_threads) {
    constexpr std::size_t kMostTried = 64, kMostSpikes = 20;
    std::vector<Departure> departures, of_all, stalls;
    WorkerPool pool(max_threads);
    pool.add([&] { ExcessScan(lanes_).find(lanes_.all(), lanes_.size(), of_all); });
    if (!activity_.has_spans()) pool.add([&] { find_stalls(lanes_, stalls); });
    ExcessScan(lanes_).find(0, lanes_.all(), departures);
    pool.finish();
    for (const std::vector<Departure>* more : {&stalls, &of_all})
      departures.insert(departures.end(), more->begin(), more->end());
    std::erase_if(departures, [&](const Departure& each) { return !is_large(each) || is_mild(each); });
    std::sort(departures.begin(), departures.end(), [&](const Departure& a, const Departure& b) {
      return a.strength() != b.strength() ? a.strength() > b.strength() : comes_before(a, b);
    });

    std::vector<Departure> tried;
    for (const Departure& rough : departures) {
      if (tried.size() == kMostTried) break;
      if (std::ranges::none_of(tried, [&](const Departure& each) { return is_twin(each, rough); }))
        tried.push_back(rough);
    }
    std::vector<std::vector<FoundSpike>> pieces(tried.size());
    in_parallel(max_threads, tried.size(), [&](std::size_t index) {
      for (const Departure& piece : sharpened(lanes_, tried[index])) {
        if (FoundSpike spike{piece}; is_large(piece) && weigh(spike)) pieces[index].push_back(spike);
      }
    });
    std::vector<FoundSpike> candidates;
    for (const std::vector<FoundSpike>& some : pieces)
      candidates.insert(candidates.end(), some.begin(), some.end());

    std::vector<FoundSpike> spikes;
    sort_by_rank(candidates);
    for (const FoundSpike& candidate : candidates) {
      if (std::ranges::none_of(spikes, [&](const FoundSpike& each) { return absorbs(each, candidate); }) &&
          stands_out(candidate, spikes))
        spikes.push_back(candidate);
    }
    mark_edges(spikes);
    for (FoundSpike& spike : spikes) spike.rank = spike.strength();
    sort_by_rank(spikes);
    spikes.resize(std::min(spikes.size(), kMostSpikes));
    for (FoundSpike& spike : spikes) {
      if (spike.function != kNone) explain(spike);
    }
    return spikes;
  }

 private:
  bool comes_before(const Departure& a, const Departure& b) const {
    const auto place = [&](const Departure& each) {
      const std::uint32_t lane = each.stretch.lane;
      return std::tuple(each.stretch.start, each.stretch.end, lane == lanes_.all(),
                        lane == lanes_.all() ? 0 : activity_.threads()[lane].tid, each.function == kNone);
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

  bool is_large(const Departure& departure) const {
    if (departure.function == kNone) return departure.stretch.length() >= kShortestStall;
    return departure.stretch.length() >= kShortestSpike &&
           departure.amount - departure.expected() >= kShortestSpike * lanes_.pace();
  }

  /// Nothing in such a stretch can stand out, which saves a closer look.
  bool is_mild(const Departure& rough) const {
    return rough.function != kNone && rough.amount < 2.5 * rough.expected() &&
           rough.amount - rough.expected() < rough.stretch.length() * lanes_.pace() / 10;
  }

  /// The callers and callees of what spiked all have nearly its stretch, so one of them is enough.
  static bool is_twin(const Departure& a, const Departure& b) {
    return a.stretch.lane == b.stretch.lane && (a.function == kNone) == (b.function == kNone) &&
           a.stretch.overlap(b.stretch) >= 0.9 * std::max(a.stretch.length(), b.stretch.length());
  }

  /// Gives the spike its thread, state and rank. Returns false if it may be chance, or has no run around it.
  bool weigh(FoundSpike& spike) const {
    constexpr double kLeastSamples = 5, kLeastSurprise = 12, kLeastMissed = 10, kLeastBusy = 0.02;
    const Stretch& stretch = spike.stretch;
    if (stretch.length() > 0.55 * lanes_.duration()) return false;
    const std::span<const std::uint32_t> inside = lanes_.items(stretch);
    const double nr_missed = static_cast<double>(lanes_.items(stretch.lane).size() - inside.size()) *
                             stretch.length() / (lanes_.duration() - stretch.length());
    // A thread that waits is mostly held up by another, so what ran at the time explains more.
    spike.rank = spike.strength() / 4;
    if (spike.function == kNone) {
      spike.thread = stretch.lane == lanes_.all() ? kNone : stretch.lane;
      spike.state = ThreadState::unknown;
      return nr_missed >= kLeastMissed && stretch.usual_rate >= kLeastBusy * lanes_.pace();
    }

    std::map<std::pair<std::int32_t, std::uint32_t>, std::int64_t> by_thread;
    std::array<std::int64_t, kStateNames.size()> by_state{};
    double nr_samples = 0, running = 0;
    for (const std::uint32_t index : inside) {
      if (lanes_.row_of(index).state == ThreadState::running)
        running += static_cast<double>(lanes_.item(index).period);
    }
    for (const std::uint32_t index : lanes_.with_function(inside, spike.function)) {
      const Activity::Row& row = lanes_.row_of(index);
      by_thread[{activity_.threads()[row.thread].tid, row.thread}] += lanes_.item(index).period;
      by_state[static_cast<std::size_t>(row.state)] += lanes_.item(index).period;
      ++nr_samples;
    }
    if (by_thread.empty()) return false;
    spike.thread =
        std::ranges::max_element(by_thread, {}, [](const auto& each) { return each.second; })->first.second;
    // Work that spikes on a busy machine is preempted for much of its time.
    const bool ran = 4.0 * static_cast<double>(by_state[0]) >= spike.amount;
    spike.state = ran ? ThreadState::running
                      : static_cast<ThreadState>(std::ranges::max_element(by_state) - by_state.begin());
    const double excess = spike.amount - spike.expected();
    if (!ran) {
      // Any thread is preempted more at some times than at others, and one that hardly runs is idle.
      const double least_share = spike.state == ThreadState::preempted ? 0.5 : 0.2;
      return excess >= std::max(kShortestStall, least_share * stretch.length()) * lanes_.pace() &&
             nr_missed >= kLeastMissed / 2;
    }
    if (excess < running / 10) return false;
    spike.rank = spike.strength();
    return activity_.has_spans() ||
           (nr_samples >= kLeastSamples && spike.strength() * nr_samples / spike.amount >= kLeastSurprise);
  }

  bool absorbs(const FoundSpike& strong, const FoundSpike& weak) const {
    const Stretch &a = strong.stretch, &b = weak.stretch;
    if (a.coincides_with(b) || (strong.function == weak.function && a.overlap(b) > b.length() / 2))
      return true;
    const bool is_part = 2 * a.overlap(b) >= std::min(a.length(), b.length());
    const bool shares_thread =
        strong.thread == weak.thread || a.lane == lanes_.all() || b.lane == lanes_.all();
    return is_part &&
           (weak.rank < strong.rank / 10 ||
            (shares_thread && std::max(a.length(), b.length()) <= 5 * std::min(a.length(), b.length())));
  }

  /// A thread that gets a CPU to itself does twice as much of everything, so that is no spike. It takes three
  /// times what is usual, or a further half of a thread, or a quarter with the mix changed to match. What is
  /// usual leaves out the stronger spikes, as one of those would make all the rest of the run look unusual.
  bool stands_out(const FoundSpike& spike, const std::vector<FoundSpike>& stronger) const {
    if (spike.function == kNone) return true;
    const std::uint32_t lane = spike.stretch.lane;
    const double length = spike.stretch.length(), inside = lanes_.amount_of(lanes_.items(spike.stretch));
    double amount = spike.stretch.usual_rate * lanes_.duration() - spike.amount;
    double outside = lanes_.amount_of(lanes_.items(lane)) - inside, duration = lanes_.duration() - length;
    for (const FoundSpike& other : stronger) {
      Stretch left_out = other.stretch;
      if (2 * left_out.overlap(spike.stretch) > left_out.length() || left_out.length() > duration / 2)
        continue;
      left_out.lane = lane;
      duration -= left_out.length();
      outside -= lanes_.amount_of(lanes_.items(left_out));
      amount -= lanes_.amount_of(lanes_.items(left_out), spike.function);
    }
    const double usual = amount / duration * length,
                 threads = (spike.amount - usual) / (length * lanes_.pace());
    return spike.amount >= 3 * usual || (spike.amount >= 2.3 * usual && threads >= 0.5) ||
           (threads >= 0.25 && outside > 0 && spike.amount / inside - amount / outside >= 0.25);
  }

  /// Starting up and shutting down differ from the rest of any run. They reach as far as spikes go on from
  /// either end without a pause.
  void mark_edges(std::vector<FoundSpike>& spikes) const {
    const auto margin = static_cast<std::uint64_t>(std::clamp(lanes_.duration() / 20, 30e6, 250e6));
    std::uint64_t settled = activity_.start(), ending = activity_.end();
    for (std::size_t round = 0; round < spikes.size(); ++round) {
      for (FoundSpike& spike : spikes) {
        const bool is_first =
            spike.stretch.start<settled + margin, is_last = spike.stretch.end + margin> ending;
        // A long phase is no reason to set aside what happens in it.
        const bool is_brief = spike.stretch.length() < lanes_.duration() / 5;
        if (is_first && is_brief) settled = std::max(settled, spike.stretch.end);
        if (is_last && is_brief) ending = std::min(ending, spike.stretch.start);
        spike.is_at_edge |= is_first || is_last;
      }
    }
  }

  /// Finds the hottest path through what departed most, and on it the function to name.
  void explain(FoundSpike& spike) const {
    const std::span<const std::uint32_t> inside = lanes_.items(spike.stretch);
    std::map<std::uint32_t, double> by_row;
    for (const std::uint32_t index : inside)
      by_row[lanes_.item(index).row] += static_cast<double>(lanes_.item(index).period);
    std::vector<double> amounts(activity_.nr_functions()), totals(amounts.size());
    std::map<std::vector<std::uint32_t>, std::pair<double, std::uint32_t>>
        paths;  // Each has its amount and a row.
    for (const auto& [id, amount] : by_row) {
      const std::span<const std::uint32_t> functions = activity_.functions_of(activity_.rows()[id]);
      for (const std::uint32_t function : functions) amounts[function] += amount;
      if (activity_.rows()[id].state != spike.state ||
          std::find(functions.begin(), functions.end(), spike.function) == functions.end())
        continue;
      std::vector<std::uint32_t> path;
      for (const LocationId location : activity_.rows()[id].path)
        path.push_back(activity_.function_at(location));
      paths.try_emplace(std::move(path), 0, id).first->second.first += amount;
    }
    lanes_.for_each_share(spike.stretch.lane, [&](std::uint32_t function, std::int64_t period) {
      totals[function] += static_cast<double>(period);
    });
    const auto& [path, hottest] = *std::ranges::max_element(paths, [&](const auto& a, const auto& b) {
      if (a.second.first != b.second.first) return a.second.first < b.second.first;
      return std::ranges::lexicographical_compare(
          b.first, a.first, [&](std::uint32_t x, std::uint32_t y) { return activity_.comes_before(x, y); });
    });
    const auto usual_rate = [&](std::uint32_t function) {
      return (totals[function] - amounts[function]) / (lanes_.duration() - spike.stretch.length());
    };
    std::vector<double> surprises;
    for (const std::uint32_t function : path) {
      // The floor keeps a small callee that is never seen elsewhere from counting for everything.
      const double expected = usual_rate(function) * spike.stretch.length() + spike.amount / 2000;
      surprises.push_back(amounts[function] > expected ? surprise(amounts[function], expected) : 0);
    }
    spike.path = activity_.rows()[hottest.second].path;
    spike.cause = cause_among(path, surprises);
    spike.function = path[spike.cause];
    spike.amount = amounts[spike.function];
    // From here on, what is usual leaves the spike out.
    spike.stretch.usual_rate = usual_rate(spike.function);
  }

  /// Of the frames that depart nearly as much as any, the outermost is where the program took another turn.
  /// If that is the root, all of the stack departs, and the innermost of the program's own tells most.
  std::uint32_t cause_among(const std::vector<std::uint32_t>& path,
                            const std::vector<double>& surprises) const {
    const double least = 0.9 * *std::ranges::max_element(surprises);
    const bool root_departs = surprises.back() >= least;
    const auto merit = [&](std::uint32_t at) {
      const KeyValue value = activity_.value_of(path[at]);
      return std::tuple(surprises[at] >= least, !value.unknown, value.mode != Mode::kernel,
                        root_departs ? ~at : at);
    };
    std::uint32_t cause = 0;
    for (std::uint32_t at = 1; at < path.size(); ++at) {
      if (merit(at) > merit(cause)) cause = at;
    }
    return cause;
  }

  const Activity& activity_;
  Lanes lanes_;
};

}  // namespace PERFHIST_NAMESPACE::detail
