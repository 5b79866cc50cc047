#include "analysis/timeline/spike_cause.hpp"

#include <algorithm>
#include <map>
#include <tuple>

namespace PERFHIST_NAMESPACE::timeline {
namespace {

/// Of the frames that are nearly as unusual as any, the outermost is where the program took another turn. If
/// that is the root, all of the stack is unusual, and the innermost of the program's own tells most.
std::uint32_t cause_among(const Activity& activity, const std::vector<std::uint32_t>& path,
                          const std::vector<double>& llrs) {
  constexpr double kNearlyAsUnusual = 0.9;  // A caller and its only callee differ by a few samples.
  const double least = kNearlyAsUnusual * *std::ranges::max_element(llrs);
  const bool is_root_unusual = llrs.back() >= least;
  const auto merit = [&](std::uint32_t at) {
    const KeyValue value = activity.value_of(path[at]);
    return std::tuple(llrs[at] >= least, !value.unknown, value.mode != Mode::kernel,
                      is_root_unusual ? ~at : at);
  };
  std::uint32_t cause = 0;
  for (std::uint32_t at = 1; at < path.size(); ++at) {
    if (merit(at) > merit(cause)) cause = at;
  }
  return cause;
}

void find_path(const SeriesSet& set, FoundSpike& spike) {
  struct PathSum {
    std::uint32_t row;  // One that has the path.
    double amount = 0;
  };
  const Activity& activity = set.activity();
  std::map<std::uint32_t, double> by_row;
  for (const std::uint32_t index : set.items(spike.segment))
    by_row[set.item(index).row] += static_cast<double>(set.item(index).period);
  std::vector<double> amounts(activity.nr_functions());
  std::map<std::vector<std::uint32_t>, PathSum> paths;
  for (const auto& [id, amount] : by_row) {
    const Activity::Row& row = activity.rows()[id];
    const std::span<const std::uint32_t> functions = activity.functions_of(row);
    for (const std::uint32_t function : functions) amounts[function] += amount;
    if (row.state != spike.state || std::ranges::find(functions, spike.function) == functions.end()) continue;
    std::vector<std::uint32_t> path;
    for (const LocationId location : row.path) path.push_back(activity.function_at(location));
    paths.try_emplace(std::move(path), PathSum{id}).first->second.amount += amount;
  }
  const auto& [path, hottest] = *std::ranges::max_element(paths, [&](const auto& a, const auto& b) {
    if (a.second.amount != b.second.amount) return a.second.amount < b.second.amount;
    return std::ranges::lexicographical_compare(
        b.first, a.first, [&](std::uint32_t x, std::uint32_t y) { return activity.comes_before(x, y); });
  });

  const std::vector<double> totals = set.totals_by_function(spike.segment.series);
  const auto usual_rate = [&](std::uint32_t function) {
    return (totals[function] - amounts[function]) / (set.duration() - spike.segment.length());
  };
  // A pseudocount of the spike over this keeps a small callee that is seen nowhere else from winning.
  constexpr double kPseudocountDivisor = 2000;
  std::vector<double> llrs;
  for (const std::uint32_t function : path) {
    const double expected =
        usual_rate(function) * spike.segment.length() + spike.amount / kPseudocountDivisor;
    llrs.push_back(amounts[function] > expected ? poisson_llr(amounts[function], expected) : 0);
  }
  FoundSpike::Cause& cause = spike.cause;
  cause.path = activity.rows()[hottest.row].path;
  cause.frame = cause_among(activity, path, llrs);
  for (const auto& [id, amount] : by_row) {
    const Activity::Row& row = activity.rows()[id];
    if (activity.has_function(row, path[cause.frame]))
      cause.amounts[static_cast<std::size_t>(row.state)] += amount;
  }
}

/// A thread's part of the spike's function and state. Its wait may have begun before the segment.
FoundThread part_of(const SeriesSet& set, const FoundSpike& spike, std::uint32_t thread,
                    std::uint32_t function) {
  const Activity& activity = set.activity();
  Segment segment = spike.segment;
  segment.series = thread;
  SeriesSet::Items items = set.items(segment);
  if (activity.has_spans() && items.data() != set.items(thread).data())
    items = {items.data() - 1, items.size() + 1};
  FoundThread part{activity.threads()[thread], spike.state};
  double most = 0;
  for (const std::uint32_t index : items) {
    const Activity::Item& item = set.item(index);
    const Activity::Row& row = set.row_of(index);
    if (row.state != spike.state || !activity.has_function(row, function)) continue;
    const double amount = activity.has_spans() ? segment.overlap({0, item.time, activity.end_of(item)})
                                               : static_cast<double>(item.period);
    part.amount += amount;
    if (amount > most) most = amount, part.path = row.path;
  }
  const auto is_cause = [&](LocationId location) { return activity.function_at(location) == function; };
  part.frame = static_cast<std::uint32_t>(std::ranges::find_if(part.path, is_cause) - part.path.begin());
  return part;
}

void find_threads(const SeriesSet& set, FoundSpike& spike) {
  constexpr double kMinPart = 0.25;  // Of what the spike's own thread has.
  constexpr double kMinRatio = 2.3;  // To what is usual for the thread.
  const std::uint32_t function = set.activity().function_at(spike.cause.path[spike.cause.frame]);
  const double length = spike.segment.length();
  const auto usual_of = [&](std::uint32_t series, double inside) {
    return (set.total_of(series, function, spike.state) - inside) * length / (set.duration() - length);
  };
  spike.cause.usual_amount =
      usual_of(spike.segment.series, spike.cause.amounts[static_cast<std::size_t>(spike.state)]);
  const double own = part_of(set, spike, spike.thread, function).amount;
  spike.threads = {
      {set.activity().threads()[spike.thread], spike.state, own, spike.cause.path, spike.cause.frame}};
  for (std::uint32_t thread = 0; thread < set.combined(); ++thread) {
    const FoundThread part = part_of(set, spike, thread, function);
    if (thread != spike.thread && part.amount > kMinPart * own &&
        part.amount >= kMinRatio * usual_of(thread, part.amount))
      spike.threads.push_back(part);
  }
}

}  // namespace

void find_cause(const SeriesSet& set, FoundSpike& spike) {
  if (spike.is_stall()) {
    spike.cause.amounts[static_cast<std::size_t>(spike.state)] = spike.amount;
    spike.cause.usual_amount = spike.expected();
    if (spike.thread != kNone)
      spike.threads = {{set.activity().threads()[spike.thread], spike.state, spike.amount}};
    return;
  }
  find_path(set, spike);
  find_threads(set, spike);
}

}  // namespace PERFHIST_NAMESPACE::timeline
