#include "write/text/requests_text.hpp"

#include <fmt/format.h>

#include <cmath>

#include "write/base/duration_text.hpp"
#include "write/base/printable.hpp"
#include "write/text/spike_text.hpp"

namespace PERFHIST_NAMESPACE::write {
namespace {

std::string name_text(const RequestGroup& group) {
  return (group.name.empty() ? "[unknown]" : printable(group.name)) + (group.is_inner ? " (inner span)" : "");
}

void print_request_cause(Output& out, const Cause& cause, const RequestGroup& group) {
  out.line(fmt::format("  {:>8}  {} in {}, in {} of them", time_text(cause.period), name_of(cause.state),
                       printable(short_name(cause_of(cause))),
                       cause.nr_requests == group.nr_slow ? "all" : std::to_string(cause.nr_requests)));
  out.line(fmt::format("{:14}{}", "", path_text(cause)));
  if (cause.waker) {
    out.line(fmt::format("{:12}{} for {}{}", "", waker_text(*cause.waker), time_text(cause.waker->period),
                         cause.ending ? ", " + ending_text(*cause.ending) : ""));
    out.line(fmt::format("{:14}{}", "", path_text(*cause.waker)));
  } else if (cause.ending) {
    out.line(fmt::format("{:12}{}", "", ending_text(*cause.ending)));
  }
}

std::string remainder_text(const RequestGroup& group, bool has_waits) {
  std::vector<std::string> parts;
  for (const auto& [time, words] :
       {std::pair(group.preempted, "waiting for a CPU"),
        {group.between_spans, "between spans"},
        {group.unsampled,
         has_waits ? "that no sample shows" : "that no sample shows, such as waits; record wall time"}}) {
    if (time >= group.difference / 10 && time > 0) parts.push_back(time_text(time) + " " + words);
  }
  return fmt::format("{}{}{}",
                     group.causes.empty() ? "in no function that stands out from noise" : "remainder",
                     parts.empty() ? "" : ", with ", fmt::join(parts, ", "));
}

void print_comparison(Output& out, const RequestGroup& group, bool has_waits) {
  constexpr std::size_t kMostListed = 3;
  out.line(
      fmt::format("\n{}: the {} {} more than the usual {}", name_text(group),
                  group.nr_slow == 1 ? "slow one takes" : fmt::format("{} slow ones take", group.nr_slow),
                  time_text(group.difference), time_text(group.usual_mean)));
  for (const Cause& cause : group.causes) print_request_cause(out, cause, group);
  out.line(fmt::format("  {:>8}  {}", time_text(group.remainder), remainder_text(group, has_waits)));
  std::vector<std::string> slowest;
  for (const SlowRequest& each : std::span(group.slow).first(std::min(kMostListed, group.slow.size())))
    slowest.push_back(fmt::format("{} ({})", static_cast<std::int64_t>(each.id), time_text(each.duration)));
  out.line(fmt::format("  slowest requests: {}", fmt::join(slowest, ", ")));
}

}  // namespace

void print_requests(Output& out, const Requests& requests, const RequestsOptions& options,
                    std::size_t max_groups, bool has_header) {
  const auto groups = std::span(requests.groups).first(std::min(max_groups, requests.groups.size()));
  if (has_header) {
    out.line(fmt::format(
        "# Requests{}{}. Slow is {}.", requests.events.empty() ? "" : ", by ",
        printable(fmt::format("{}", fmt::join(requests.events, " and "))),
        options.slow_above ? "above " + time_text(*options.slow_above) : "the slowest 1% of each name"));
    if (requests.has_estimated_times)
      out.line("# The time of a sample is estimated from the gaps between samples.");
    if (requests.nr_outside != 0)
      out.line(fmt::format("# Outside the recording, and left out: {}", requests.nr_outside));
    out.line(fmt::format("#\n#{:>9}{:>10}{:>10}{:>10}  Name", "Count", "Median", "p99", "Worst"));
  }
  for (const RequestGroup& group : groups) {
    const auto figure = [&](std::uint64_t time) { return group.count != 0 ? time_text(time) : "-"; };
    out.line(fmt::format("{:>10}{:>10}{:>10}{:>10}  {}", group.count, figure(group.median), figure(group.p99),
                         time_text(group.worst), name_text(group)));
  }
  if (has_header && groups.size() < requests.groups.size())
    out.line(fmt::format("# and {} more names", requests.groups.size() - groups.size()));
  for (const RequestGroup& group : groups) {
    if (group.nr_slow != 0) {
      print_comparison(out, group, requests.has_waits);
    } else if (!group.is_inner || options.name) {
      out.line(fmt::format("\n{}: {}", name_text(group),
                           group.slow.empty() ? "none is slow"
                           : group.slow.size() >= group.count
                               ? "all are slow, so there are no usual ones to compare"
                               : "no samples were taken during either the slow or the usual ones"));
    }
  }
}

}  // namespace PERFHIST_NAMESPACE::write
