#include "analysis/requests/causes.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <tuple>
#include <unordered_map>

namespace PERFHIST_NAMESPACE::requests {
namespace {

using Kind = Functions::Kind;

/// The signed root of the likelihood-ratio test that `hits` of `trials` is above the chance `chance`.
double binomial_z(double hits, double trials, double chance) {
  const auto term = [](double seen, double expected) {
    return seen > 0 ? seen * std::log(seen / expected) : 0;
  };
  if (hits <= trials * chance) return 0;
  return std::sqrt(2 * (term(hits, trials * chance) + term(trials - hits, trials * (1 - chance))));
}

/// The functions of each row that could be causes, outermost first and each once.
using Callees = std::unordered_map<std::uint32_t, std::vector<std::uint32_t>>;

/// How a function's time is spread over the slow requests.
struct Spread {
  double nr_requests = 0, time = 0;
  double squares = 0;  ///< The sum of its time in a request, squared, over the time of all functions in that.
};

/// Calls `visit(parts, their time)` for each request that has any time.
template <typename Visit>
void for_each_request(std::span<const Tally::Part> parts, const Visit& visit) {
  for (std::size_t first = 0, end = 0; first < parts.size(); first = end) {
    double time = 0;
    for (; end < parts.size() && parts[end].request == parts[first].request; ++end) time += parts[end].time;
    if (time > 0) visit(parts.subspan(first, end - first), time);
  }
}

Spread spread_over_requests(std::span<const Tally::Part> parts) {
  Spread all;
  for_each_request(parts, [&](std::span<const Tally::Part> /*own*/, double time) {
    all = {all.nr_requests + 1, all.time + time, all.squares + time};
  });
  return all;
}

std::unordered_map<std::uint32_t, Spread> spreads_over_requests(std::span<const Tally::Part> parts,
                                                                const Callees& callees) {
  std::unordered_map<std::uint32_t, Spread> spreads;
  for_each_request(parts, [&](std::span<const Tally::Part> own, double whole) {
    std::unordered_map<std::uint32_t, double> times;
    for (const Tally::Part& part : own) {
      for (const std::uint32_t callee : callees.at(part.row)) times[callee] += part.time;
    }
    for (const auto& [callee, time] : times) {
      Spread& spread = spreads[callee];
      spread = {spread.nr_requests + 1, spread.time + time, spread.squares + time * time / whole};
    }
  });
  return spreads;
}

/// Whether some requests spend their time in the callee and others elsewhere, as under a dispatcher, and
/// unlike the steps of one job. This is Pearson's chi-squared test of homogeneity, with the intraclass
/// correlation as the size of the effect. `period` is the time of a sample.
bool divides_requests(const Spread& callee, const Spread& whole, double period) {
  constexpr double kLeastZ = 4, kLeastCorrelation = 0.5;
  constexpr double kRounding = 1e-6;
  const double share = callee.time / whole.time, freedom = whole.nr_requests - 1;
  if (freedom < 1 || share <= 0 || share > 1 - kRounding) return false;
  const double excess = (callee.squares - share * callee.time) / (share * (1 - share) * period) - freedom;
  return excess >= kLeastZ * std::sqrt(2 * freedom) &&
         excess >= kLeastCorrelation * (whole.time / period - freedom);
}

class CauseFinder {
 public:
  CauseFinder(const Tally& tally, const ThreadSamples& samples, Functions& functions)
      : tally_(tally), samples_(samples), functions_(functions) {}

  std::vector<FoundCause> find() {
    sum_running_functions();
    const std::unordered_map<std::uint32_t, Branch> branches = branches_by_row();
    for (const auto& [row, sums] : tally_.rows) {
      const ThreadState state = samples_.row(row).state;
      const auto branch = branches.find(row);
      const bool is_wait = state == ThreadState::blocked && !samples_.row(row).path.empty();
      if (!is_wait && branch == branches.end()) continue;
      Group& group = groups_[{state, is_wait ? waiting_function_of(row) : branch->second.function}];
      if (!is_wait) group.split_off = std::max(group.split_off, branch->second.split_off);
      group.sums += sums;
      group.rows.push_back({row, 0, tally_.extra(sums)});
      group.is_exact = samples_.row(row).is_exact;
      group_of_[row] = &group;
    }
    for (const auto& [blame, time] : tally_.blamed) {
      if (const auto group = group_of_.find(blame.row); group != group_of_.end())
        group->second->blamed.emplace_back(&blame, time);
    }
    for (const auto& [request, row, time] : tally_.parts_of_slow) {
      const auto found = group_of_.find(row);
      if (found == group_of_.end()) continue;
      Group& group = *found->second;
      if (std::exchange(group.latest_request, request) != request) group.by_request.push_back(0);
      group.by_request.back() += time;
    }
    std::vector<FoundCause> causes;
    for (const auto& [key, group] : groups_) {
      const bool is_running = key.first == ThreadState::running;
      if (!(is_running ? is_more_running(group.sums) : is_longer_wait(group))) continue;
      FoundCause cause = cause_of(key.first, key.second, group);
      if (!is_running || !is_leftover(cause.place)) causes.push_back(cause);
    }
    std::ranges::sort(causes, {},
                      [](const FoundCause& cause) { return std::pair(-cause.place.time, cause.place.row); });
    return causes;
  }

 private:
  /// How much more than in the usual ones there must be of a function that all requests share.
  static constexpr double kLeastRatio = 1.5;

  struct Group {
    Sums sums;
    std::vector<Place> rows;
    std::vector<std::pair<const Tally::Blame*, double>> blamed;
    std::vector<double> by_request;  // Of the slow ones that have any.
    double split_off = 0;            // The slow ones' time in its function that went to other causes.
    std::uint32_t latest_request = kNone;
    bool is_exact = false;
  };

  /// The function whose cause a row of running time belongs to.
  struct Branch {
    std::uint32_t function;
    double split_off = 0;
  };

  /// Running time that is one cause, unless it can be split.
  struct Candidate {
    std::vector<std::pair<std::uint32_t, Sums>> rows;
    std::vector<Tally::Part> parts;
  };

  struct Running {
    Sums sums;
    std::uint32_t latest_row = kNone;
    bool is_more = false;
  };

  /// Those that could be named, outermost first. The kernel's count only where there are no others, as an
  /// interrupt is on more stacks the longer a request takes.
  std::span<const std::uint32_t> functions_of(std::uint32_t row) {
    listed_.clear();
    for (const LocationId location : samples_.row(row).path) listed_.push_back(functions_.at(location));
    const bool has_user_code =
        std::ranges::any_of(listed_, [&](std::uint32_t id) { return functions_.kind_of(id) > Kind::kernel; });
    std::erase_if(listed_, [&](std::uint32_t id) {
      return functions_.kind_of(id) <= (has_user_code ? Kind::kernel : Kind::none);
    });
    std::ranges::reverse(listed_);
    return listed_;
  }

  void sum_running_functions() {
    for (const auto& [row, sums] : tally_.rows) {
      if (samples_.row(row).state != ThreadState::running) continue;
      all_running_ += sums;
      for (const std::uint32_t function : functions_of(row)) {
        Running& own = running_[function];
        if (std::exchange(own.latest_row, row) != row) own.sums += sums;
      }
    }
    for (auto& [function, own] : running_) own.is_more = is_more_running(own.sums);
  }

  bool is_worth_naming(double extra) const {
    constexpr double kLeastShare = 0.05;
    return extra >=
           kLeastShare * std::max(tally_.extra(tally_.durations), tally_.usual_mean(tally_.durations));
  }

  /// The slow requests were chosen for being slow, so they have more of everything, as when the machine was
  /// slow. `slowdown` allows for that.
  bool has_more_samples(const Sums& sums, double slowdown) const {
    constexpr double kLeastSamples = 5, kLeastZ = 4;
    const double odds = slowdown * tally_.nr_slow / tally_.nr_usual, seen = sums.slow.samples;
    return seen >= kLeastSamples && seen >= kLeastRatio * odds * sums.usual.samples &&
           binomial_z(seen, seen + sums.usual.samples, odds / (odds + 1)) >= kLeastZ;
  }

  // The other functions tell how slow the machine was, if they have enough samples.
  bool is_more_running(const Sums& sums) const {
    constexpr double kEnoughSamples = 30, kAssumedSlowdown = 2, kMostSlowdown = 4;
    const double expected =
        (all_running_.usual.samples - sums.usual.samples) * tally_.nr_slow / tally_.nr_usual;
    const double slowdown =
        expected < kEnoughSamples
            ? kAssumedSlowdown
            : std::clamp((all_running_.slow.samples - sums.slow.samples) / expected, 1.0, kMostSlowdown);
    return is_worth_naming(tally_.extra(sums)) && has_more_samples(sums, slowdown);
  }

  // Any wait grows while the thread that would end it lacks a CPU, so that part is no evidence.
  bool is_longer_wait(const Group& group) const {
    Sums own = group.sums;
    for (const auto& [blame, time] : group.blamed) {
      if (samples_.row(blame->last_row).state == ThreadState::preempted) own.slow.time -= time;
    }
    if (!is_worth_naming(tally_.extra(own))) return false;
    return group.is_exact ? tally_.slow_mean(own) >= kLeastRatio * tally_.usual_mean(own)
                          : has_more_samples(own, 1);
  }

  /// What the usual requests may have of a function by chance, for each of them.
  double leeway() const {
    constexpr double kSamples = 3, kShare = 0.0005;
    const double period = (all_running_.slow.time + all_running_.usual.time) /
                          (all_running_.slow.samples + all_running_.usual.samples);
    return std::max(kSamples * period / tally_.nr_usual, kShare * tally_.extra(tally_.durations));
  }

  bool is_as_unusual(std::uint32_t function, std::uint32_t model) const {
    const Sums &own = running_.at(function).sums, &other = running_.at(model).sums;
    return tally_.usual_mean(own) <=
           kLeastRatio * tally_.usual_mean(other) * own.slow.time / other.slow.time + leeway();
  }

  /// Of the frames that are as unusual as any, the outermost is where the program took another turn. It only
  /// tells causes apart, as it may be a caller that all requests pass through too quickly to be sampled.
  std::uint32_t unusual_function_of(std::uint32_t row) {
    const std::span<const std::uint32_t> path = functions_of(row);
    std::uint32_t best = kNone;
    double most = 0;
    for (const std::uint32_t function : path) {
      const Running& own = running_.at(function);
      const double ratio =
          own.is_more ? tally_.slow_mean(own.sums) / (tally_.usual_mean(own.sums) + leeway()) : 0;
      if (ratio > most) most = ratio, best = function;
    }
    if (best == kNone) return kNone;
    return *std::ranges::find_if(
        path, [&](std::uint32_t each) { return running_.at(each).is_more && is_as_unusual(each, best); });
  }

  std::unordered_map<std::uint32_t, Branch> branches_by_row() {
    constexpr int kMostSplits =
        4;  // Dispatchers within dispatchers. Each costs a pass over the slow samples.
    std::unordered_map<std::uint32_t, Branch> branches;
    for (const auto& [row, sums] : tally_.rows) {
      if (samples_.row(row).state != ThreadState::running) continue;
      if (const std::uint32_t function = unusual_function_of(row); function != kNone)
        branches[row] = {function};
    }
    for (int round = 0; round < kMostSplits; ++round) {
      std::map<std::uint32_t, Candidate> candidates;
      for (const auto& [row, sums] : tally_.rows) {
        if (const auto found = branches.find(row); found != branches.end())
          candidates[found->second.function].rows.emplace_back(row, sums);
      }
      for (const Tally::Part& part : tally_.parts_of_slow) {
        if (const auto found = branches.find(part.row); found != branches.end())
          candidates[found->second.function].parts.push_back(part);
      }
      bool has_split = false;
      for (const auto& [function, candidate] : candidates) has_split |= split(function, candidate, branches);
      if (!has_split) break;
    }
    return branches;
  }

  /// Gives each row to the outermost callee that is a cause of its own, if it has one.
  bool split(std::uint32_t function, const Candidate& candidate,
             std::unordered_map<std::uint32_t, Branch>& branches) {
    Callees callees;
    std::unordered_map<std::uint32_t, Sums> by_callee;
    Sums all;
    for (const auto& [row, sums] : candidate.rows) {
      const std::span<const std::uint32_t> path = functions_of(row);
      std::vector<std::uint32_t>& own = callees[row];
      for (auto at = std::ranges::find(path, function); at != path.end(); ++at) {
        if (functions_.kind_of(*at) != Kind::own || !running_.at(*at).is_more ||
            std::ranges::count(own, *at) != 0)
          continue;
        own.push_back(*at);
        by_callee[*at] += sums;
      }
      all += sums;
    }
    if (all.slow.samples <= 0) return false;
    const auto spreads = spreads_over_requests(candidate.parts, callees);
    const Spread whole = spread_over_requests(candidate.parts);
    const auto is_cause = [&](std::uint32_t callee) {
      const auto spread = spreads.find(callee);
      return spread != spreads.end() &&
             divides_requests(spread->second, whole, all.slow.time / all.slow.samples) &&
             is_more_running(by_callee.at(callee));
    };
    double split_off = 0;
    for (const auto& [row, sums] : candidate.rows) {
      const auto cause = std::ranges::find_if(callees.at(row), is_cause);
      if (cause == callees.at(row).end()) continue;
      branches[row] = {*cause};
      split_off += sums.slow.time;
    }
    for (const auto& [row, sums] : candidate.rows) {
      if (Branch& branch = branches.at(row); branch.function == function) branch.split_off += split_off;
    }
    return split_off > 0;
  }

  /// Whether it is named after a library's frame, such as `clone3`, that stands out mostly through other
  /// causes.
  bool is_leftover(const Place& place) {
    const std::uint32_t function = functions_.at(samples_.row(place.row).path[place.frame]);
    return functions_.kind_of(function) == Kind::foreign &&
           2 * place.time < tally_.extra(running_.at(function).sums);
  }

  std::uint32_t waiting_function_of(std::uint32_t row) {
    const std::span<const LocationId> path = samples_.row(row).path;
    return functions_.at(path[place_of_wait(functions_.state(), path, ThreadState::blocked)]);
  }

  std::uint32_t frame_of(std::uint32_t row, std::uint32_t function) {
    const std::span<const LocationId> path = samples_.row(row).path;
    const auto found =
        std::ranges::find(path, function, [&](LocationId each) { return functions_.at(each); });
    return found != path.end() ? static_cast<std::uint32_t>(found - path.begin()) : kNone;
  }

  /// The innermost frame of the highest `merit(function, share of the time)`, in the heaviest row that has
  /// one.
  template <typename Merit>
  Place heaviest_place(const std::vector<Place>& rows, const Merit& merit) {
    std::unordered_map<std::uint32_t, Place> by_function;
    double total = 0;
    for (const Place& each : rows) {
      total += each.time;
      for (const LocationId location : samples_.row(each.row).path) {
        Place& own = by_function[functions_.at(location)];
        if (std::exchange(own.row, each.row) != each.row) own.time += each.time;
      }
    }
    const auto merit_at = [&](LocationId location) {
      const std::uint32_t function = functions_.at(location);
      return merit(function, by_function[function].time / total);
    };
    const std::uint32_t row =
        std::ranges::max_element(rows, {}, [&](const Place& each) {
          return std::pair(merit_at(std::ranges::max(samples_.row(each.row).path, {}, merit_at)), each.time);
        })->row;
    const std::span<const LocationId> path = samples_.row(row).path;
    return {row, static_cast<std::uint32_t>(std::ranges::max_element(path, {}, merit_at) - path.begin()),
            total};
  }

  FoundCause cause_of(ThreadState state, std::uint32_t function, const Group& group) {
    constexpr double kMost = 0.8;
    // A helper that usual requests or other causes run too says less than its caller.
    const Place place = heaviest_place(group.rows, [&](std::uint32_t each, double share) {
      const bool tells = state == ThreadState::running && share >= kMost &&
                         functions_.kind_of(each) == Kind::own && is_as_unusual(each, function) &&
                         kMost * running_.at(each).sums.slow.time <= group.sums.slow.time + group.split_off;
      return tells ? 2 : each == function ? 1 : 0;
    });
    FoundCause cause{place, tally_.usual_mean(group.sums)};
    for (const double time : group.by_request)
      cause.nr_requests += time > cause.usual_time + place.time / 10 ? 1 : 0;
    if (!group.blamed.empty()) find_waker(group, cause);
    return cause;
  }

  void find_waker(const Group& group, FoundCause& cause) {
    struct End {
      double time = 0;
      std::vector<Place> rows;
      bool is_guess = false;
    };
    std::map<std::tuple<bool, ThreadState, std::optional<Waker>>, End> ends;
    for (const auto& [blame, time] : group.blamed) {
      End& end = ends[{blame->has_waker, samples_.row(blame->last_row).state, blame->ending}];
      end.time += time;
      end.is_guess |= blame->is_guess;
      if (!samples_.row(blame->last_row).path.empty())
        end.rows.push_back({blame->last_row, 0, time / tally_.nr_slow});
    }
    auto& [key, end] = *std::ranges::max_element(ends, {}, [](const auto& each) { return each.second.time; });
    cause.ending = std::get<std::optional<Waker>>(key);
    cause.is_guess = end.is_guess;
    if (!std::get<bool>(key) || end.rows.empty()) return;
    std::ranges::sort(end.rows, {}, &Place::row);
    // What the waiter has on its own stack, or all requests run, says least of the waker.
    cause.waker = heaviest_place(end.rows, [&](std::uint32_t function, double share) {
      const auto shared = running_.find(function);
      const bool is_usual =
          shared != running_.end() && 20 * shared->second.sums.usual.time > all_running_.usual.time;
      return std::tuple(share >= 0.5, functions_.kind_of(function),
                        frame_of(cause.place.row, function) == kNone, !is_usual);
    });
  }

  const Tally& tally_;
  const ThreadSamples& samples_;
  Functions& functions_;
  Sums all_running_;
  std::unordered_map<std::uint32_t, Running> running_;  // By function.
  std::map<std::pair<ThreadState, std::uint32_t>, Group> groups_;
  std::unordered_map<std::uint32_t, Group*> group_of_;  // By row.
  std::vector<std::uint32_t> listed_;
};

}  // namespace

std::vector<FoundCause> find_causes(const Tally& tally, const ThreadSamples& samples, Functions& functions) {
  return CauseFinder(tally, samples, functions).find();
}

}  // namespace PERFHIST_NAMESPACE::requests
