#include "write/json/requests_json.hpp"

#include <algorithm>

#include "write/json/profile_json.hpp"
#include "write/model/spikes.hpp"

namespace PERFHIST_NAMESPACE::write {
namespace {

void write_numbers(Json& json, std::initializer_list<std::pair<const char*, std::uint64_t>> members) {
  for (const auto& [name, number] : members) json.key(name).integer(static_cast<std::int64_t>(number));
}

void write_request_group(Json& json, const RequestGroup& group) {
  constexpr std::size_t kMostListed = 10;
  json.begin_object();
  json.key("name").string(group.name);
  json.key("inner").boolean(group.is_inner);
  write_numbers(json, {{"count", group.count},
                       {"median", group.median},
                       {"p99", group.p99},
                       {"worst", group.worst},
                       {"slow", group.nr_slow},
                       {"usual", group.nr_usual}});
  for (const auto& [name, time] : {std::pair("usual_mean", group.usual_mean),
                                   {"difference", group.difference},
                                   {"remainder", group.remainder},
                                   {"preempted", group.preempted},
                                   {"between_spans", group.between_spans},
                                   {"unsampled", group.unsampled}})
    group.nr_slow != 0 ? json.key(name).integer(time) : json.key(name).null();
  json.key("slowest").begin_array();
  for (const SlowRequest& each : std::span(group.slow).first(std::min(kMostListed, group.slow.size()))) {
    json.begin_object();
    json.key("id").string(
        std::to_string(static_cast<std::int64_t>(each.id)));  // Many readers round a large number.
    write_numbers(json, {{"start", each.start}, {"duration", each.duration}});
    json.key("tid").integer(each.tid);
    json.end_object();
  }
  json.end_array();
  json.end_object();
}

void write_request_cause(Json& json, const Cause& cause, const RequestGroup& group) {
  json.begin_object();
  json.key("name").string(group.name);
  json.key("inner").boolean(group.is_inner);
  write_thread_part(json, cause);
  json.key("usual_period").integer(cause.usual_period);
  write_numbers(json, {{"requests", cause.nr_requests}});
  if (cause.waker) write_thread(json.key("waker"), *cause.waker);
  if (cause.ending) json.key("ending").string(kWakerNames.at(static_cast<std::size_t>(*cause.ending)));
  json.end_object();
}

}  // namespace

void print_requests_json(Output& out, const Requests& requests, const ShownProfile& profile,
                         std::size_t max_groups) {
  const auto groups = std::span(requests.groups).first(std::min(max_groups, requests.groups.size()));
  Json json(out);
  begin_document(json, profile);
  json.key("events").begin_array();
  for (const std::string& event : requests.events) json.string(event);
  json.end_array();
  json.key("waits").boolean(requests.has_waits);
  json.key("estimated_times").boolean(requests.has_estimated_times);
  write_numbers(json, {{"outside", requests.nr_outside}});
  json.key("requests").begin_array();
  std::vector<std::pair<const Cause*, const RequestGroup*>> causes;
  for (const RequestGroup& group : groups) {
    write_request_group(json, group);
    for (const Cause& cause : group.causes) causes.emplace_back(&cause, &group);
  }
  json.end_array();
  std::ranges::sort(
      causes, {}, [](const auto& each) { return std::tuple(-each.first->period, each.second, each.first); });
  json.key("causes").begin_array();
  for (const auto& [cause, group] : causes) write_request_cause(json, *cause, *group);
  json.end_array();
  json.end_object();
  out.line();
}

}  // namespace PERFHIST_NAMESPACE::write
