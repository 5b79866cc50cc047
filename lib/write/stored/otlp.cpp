// OpenTelemetry's ProfilesData: a profile for each event, and a sample for each row.
#include <absl/strings/escaping.h>

#include <algorithm>
#include <chrono>
#include <set>

#include "syntax/otlp_schema.hpp"
#include "write/stored/otlp_dictionary.hpp"
#include "write/stored/row_labels.hpp"

namespace PERFHIST_NAMESPACE::write {
namespace {

using protozero::pbf_writer;

/// The bytes of a label that is an id of this size in lower-case hex, and not 0. Empty if there is none.
std::string id_among(std::span<const Label> labels, std::string_view key, std::size_t size) {
  if (std::ranges::count(labels, key, &Label::key) != 1) return {};
  const std::string hex(std::ranges::find(labels, key, &Label::key)->text.value_or(""));
  const bool is_id = hex.size() == 2 * size && hex.find_first_not_of("0123456789abcdef") == hex.npos &&
                     hex.find_first_not_of('0') != hex.npos;
  return is_id ? absl::HexStringToBytes(hex) : "";
}

class OtlpWriter {
 public:
  explicit OtlpWriter(const StoredJob& job) : job_(job), port_(job.port) { names_.reserve(otlp::kDebit); }

  void write() {
    std::vector<Event> events;
    for (const Evsel* evsel : job_.evsels) events.push_back(collect(*evsel, events.size()));
    // Viewers show the first.
    if (const auto first = std::ranges::find(events, preferred_event(job_), &Event::evsel);
        first != events.end())
      std::rotate(events.begin(), first, first + 1);
    if (job_.options.times) settle_times(events);
    settle_service();
    std::string profiles;
    for (const Event& event : events) add_profiles(event, profiles);
    const std::string scope = encoded([&](pbf_writer& message) {
                                message.add_message(otlp::group::kDescription, scope_description());
                              }) +
                              profiles;
    hand_over(job_.sink, encoded([&](pbf_writer& data) {
                if (!events.empty()) {
                  pbf_writer resource(data, otlp::data::kResourceProfiles);
                  resource.add_message(otlp::group::kDescription, resource_description());
                  resource.add_message(otlp::group::kMember, scope);
                }
                data.add_message(otlp::data::kDictionary, dictionary_.bytes());
              }));
  }

 private:
  /// Rows with one stack, one set of attributes and one link.
  struct Series {
    const std::string* identity;  // Those three fields.
    Weight untimed = {};
    std::vector<LoggedSample> timed = {};
  };
  struct Event {
    const Evsel* evsel;
    std::size_t number;
    std::unordered_map<std::string, std::uint32_t> indices = {};
    std::vector<Series> series = {};
  };
  struct Tags {
    std::vector<std::uint32_t> attributes;
    std::uint32_t link = 0;
  };

  Event collect(const Evsel& evsel, std::size_t number) {
    Event event{&evsel, number};
    PagedVector<std::uint32_t, RowId> by_row;
    port_.for_each_row(evsel, [&](const OutputRow& row) {
      const auto [found, is_new] = event.indices.try_emplace(identity_of(row), event.series.size());
      if (is_new) event.series.push_back({&found->first});
      event.series[by_row.extended_to(row.id, kNone) = found->second].untimed += row.weight;
    });
    if (!job_.options.times) return event;
    port_.for_each_logged(evsel, [&](const LoggedSample& sample) {
      if (by_row.extended_to(sample.row, kNone) == kNone) return;
      Series& series = event.series[by_row[sample.row]];
      series.timed.push_back(sample);
      series.untimed = series.untimed - sample.weight;
    });
    return event;
  }

  std::string identity_of(const OutputRow& row) {
    const std::span<const LocationId> stack = places_.frames_of(row);
    Tags tags = tags_of(row.context);
    for (const Label& label : labels_.of_stack(row, stack))
      tags.attributes.push_back(dictionary_.attribute(label));
    if (row.weight.period < 0) tags.attributes.push_back(dictionary_.flag(otlp::kDebit));
    return encoded([&](pbf_writer& message) {
      add_number(message, otlp::sample::kStack, dictionary_.stack(stack));
      message.add_packed_uint32(otlp::sample::kAttribute, tags.attributes.begin(), tags.attributes.end());
      add_number(message, otlp::sample::kLink, tags.link);
    });
  }

  const Tags& tags_of(ContextId id) {
    const auto [found, is_new] = tags_.try_emplace(id);
    if (!is_new) return found->second;
    const Context context = port_.context(id);
    std::vector<Label> labels(context.labels.begin(), context.labels.end());
    const auto service = std::ranges::find(labels, otlp::kService, &Label::key);
    services_.emplace(service != labels.end() ? service->text.value_or("") : "");
    if (service != labels.end() && !job_.options.service.empty()) labels.erase(service);
    const std::string trace = id_among(labels, otlp::kTraceIdLabel, 16),
                      span = id_among(labels, otlp::kSpanIdLabel, 8);
    if (!trace.empty() && !span.empty()) {
      found->second.link = dictionary_.link(trace, span);
      std::erase_if(labels, [](const Label& label) {
        return label.key == otlp::kTraceIdLabel || label.key == otlp::kSpanIdLabel;
      });
    }
    for (const Label& label : labels_.of_context(context, labels))
      found->second.attributes.push_back(dictionary_.attribute(label));
    return found->second;
  }

  /// Makes the profile's time reach over all samples. A host's clock is that of the epoch if its times are so
  /// late, and else CLOCK_MONOTONIC, unless the host says when the first sample was. A file with no date ends
  /// now, as stores take a pprof file with none to.
  void settle_times(const std::vector<Event>& events) {
    using namespace std::chrono;
    constexpr std::uint64_t kYear2001 = 1'000'000'000'000'000'000;
    std::uint64_t first = UINT64_MAX, last = 0;
    for (const Event& event : events) {
      for (const Series& series : event.series) {
        for (const LoggedSample& sample : series.timed)
          first = std::min(first, sample.time), last = std::max(last, sample.time);
      }
    }
    if (first > last) return;
    auto offset = static_cast<std::uint64_t>(info_.clock_offset.value_or(0));
    if (!info_.clock_offset && first < kYear2001) {
      const auto count = [](nanoseconds time) { return static_cast<std::uint64_t>(time.count()); };
      offset = info_.time != 0 ? static_cast<std::uint64_t>(info_.time) - first
                               : count(system_clock::now().time_since_epoch()) -
                                     (port_.is_live() ? count(steady_clock::now().time_since_epoch()) : last);
    }
    if (last + offset >= INT64_MAX || first + offset > last + offset)
      throw Failure(ErrorCode::overflow, "the times of its samples are no dates that OTLP can hold");
    info_.clock_offset = static_cast<std::int64_t>(offset);
    first += offset, last += offset;
    if (const ProfileInfo& given = job_.options.info; given.time > 0 && given.duration > 0) {
      const auto start = static_cast<std::uint64_t>(given.time);
      first = std::min(first, start);
      last = std::clamp<std::uint64_t>(start + static_cast<std::uint64_t>(given.duration - 1), last,
                                       INT64_MAX - 1);
    }
    info_.time = static_cast<std::int64_t>(first);
    info_.duration = static_cast<std::int64_t>(last - first + 1);
  }

  /// The one that was asked for, or that all samples have, or else the program.
  void settle_service() {
    service_ = job_.options.service;
    if (service_.empty() && services_.size() == 1) service_ = *services_.begin();
    is_service_made_up_ = service_.empty();
    if (!is_service_made_up_) return;
    const std::uint32_t main = places_.main_mapping(info_.program);
    service_ = base_name(main != kNone ? places_.mappings()[main].path : info_.program);
    if (service_.empty() || service_.starts_with('[')) service_ = "unknown_service";
  }

  // A profile has one shape, so what has no time goes in another.
  void add_profiles(const Event& event, std::string& profiles) {
    const bool has_timed =
        std::ranges::any_of(event.series, [](const Series& each) { return !each.timed.empty(); });
    const bool has_untimed =
        std::ranges::any_of(event.series, [](const Series& each) { return each.untimed != Weight(); });
    for (const bool is_timed : {true, false}) {
      if (is_timed ? !has_timed : has_timed && !has_untimed) continue;
      const auto counts_one = [&](const Series& each) {
        return is_timed ? std::ranges::all_of(each.timed,
                                              [](const LoggedSample& one) { return one.weight.count == 1; })
                        : each.untimed == Weight() || each.untimed.count == 1;
      };
      pbf_writer scope(profiles);
      scope.add_message(otlp::group::kMember, profile_of(event, is_timed, &Weight::period));
      if (!std::ranges::all_of(event.series, counts_one))
        scope.add_message(otlp::group::kMember, profile_of(event, is_timed, &Weight::count));
    }
  }

  std::string profile_of(const Event& event, bool is_timed, std::int64_t Weight::* figure) {
    const Evsel& evsel = *event.evsel;
    const bool is_of_counts = figure == &Weight::count;
    std::vector<std::uint32_t> attributes = {
        dictionary_.attribute({otlp::kEvent, std::nullopt, static_cast<std::int64_t>(event.number)})};
    for (const auto& [key, holds] : {std::pair(otlp::kCounts, is_of_counts),
                                     {otlp::kSpans, evsel.has_spans() && job_.options.times},
                                     {otlp::kDefault, evsel.is_default()}}) {
      if (holds) attributes.push_back(dictionary_.flag(key));
    }
    // Pyroscope needs a period, and multiplies a count of samples by it.
    const ProfileInfo sampling = with_period(info_, evsel);
    const bool has_no_period = info_.period == 0 && evsel.name() == "samples";
    return encoded([&](pbf_writer& message) {
      message.add_message(otlp::profile::kSampleType, is_of_counts
                                                          ? type_of(evsel.name() + "_samples", "count")
                                                          : type_of(evsel.name(), evsel.unit()));
      for (const Series& series : event.series) {
        if (is_timed ? !series.timed.empty() : series.untimed != Weight())
          message.add_message(otlp::profile::kSample, *series.identity + values_of(series, is_timed, figure));
      }
      message.add_fixed64(otlp::profile::kTime, static_cast<std::uint64_t>(info_.time));
      add_number(message, otlp::profile::kDuration, static_cast<std::uint64_t>(info_.duration));
      message.add_message(otlp::profile::kPeriodType, type_of(sampling.period_type, sampling.period_unit));
      message.add_int64(otlp::profile::kPeriod,
                        has_no_period ? 1 : std::max<std::int64_t>(sampling.period, 1));
      message.add_packed_uint32(otlp::profile::kAttribute, attributes.begin(), attributes.end());
    });
  }

  std::string values_of(const Series& series, bool is_timed, std::int64_t Weight::* figure) const {
    return encoded([&](pbf_writer& message) {
      {
        protozero::packed_field_int64 values(message, otlp::sample::kValue);
        if (!is_timed) return values.add_element(series.untimed.*figure);
        for (const LoggedSample& sample : series.timed) values.add_element(sample.weight.*figure);
      }
      protozero::packed_field_fixed64 times(message, otlp::sample::kTime);
      for (const LoggedSample& sample : series.timed)
        times.add_element(sample.time + static_cast<std::uint64_t>(info_.clock_offset.value_or(0)));
    });
  }

  std::string type_of(std::string_view name, std::string_view unit) {
    return encoded([&](pbf_writer& message) {
      add_number(message, otlp::value_type::kType, dictionary_.string(names_.of(name)));
      add_number(message, otlp::value_type::kUnit, dictionary_.string(names_.of(unit)));
    });
  }

  static void add_attribute(pbf_writer& message, std::uint32_t field, std::string_view key,
                            const std::string& value) {
    pbf_writer pair(message, field);
    pair.add_string(otlp::attribute::kKey, key.data(), key.size());
    pair.add_message(otlp::attribute::kValue, value);
  }

  std::string resource_description() const {
    return encoded([&](pbf_writer& message) {
      add_attribute(message, otlp::resource::kAttribute, otlp::kService, any_value_of({{}, service_}));
    });
  }

  std::string scope_description() const {
    const std::string marks = encoded([&](pbf_writer& value) {
      pbf_writer array(value, otlp::any_value::kArray);
      for (const std::string& mark : marks_) array.add_message(1, any_value_of({{}, mark}));
    });
    return encoded([&](pbf_writer& message) {
      message.add_string(otlp::scope::kName, otlp::kOwnScope.data(), otlp::kOwnScope.size());
      add_attribute(message, otlp::scope::kAttribute, otlp::kMarks, marks);
      if (info_.clock_offset && job_.options.times)
        add_attribute(message, otlp::scope::kAttribute, otlp::kClockOffset,
                      any_value_of({{}, std::nullopt, *info_.clock_offset}));
      if (is_service_made_up_)
        add_attribute(message, otlp::scope::kAttribute, otlp::kMadeUpService, any_value_of({{}, service_}));
      if (!info_.program.empty())
        add_attribute(message, otlp::scope::kAttribute, otlp::kProgramPath,
                      any_value_of({{}, info_.program}));
    });
  }

  const StoredJob& job_;
  WriterPort& port_;
  ProfileInfo info_ = info_of(job_);
  std::vector<std::string> marks_ = marks_of(job_);
  StoredPlaces places_{job_};
  OtlpDictionary dictionary_{job_, places_};
  PlainNames names_{[this](std::string mark) { marks_.push_back(std::move(mark)); }};
  RowLabels labels_{port_, places_, names_, {otlp::kThreadName, otlp::kPid, otlp::kTid, otlp::kCpu, true}};
  std::unordered_map<ContextId, Tags> tags_;
  std::set<std::string> services_;  // Of the samples. One with none gives an empty name.
  std::string service_;
  bool is_service_made_up_ = false;
};

}  // namespace

void write_otlp(const Job& job) {
  write_stored(job, {.holds_one_event = false,
                     .holds_addresses = true,
                     .write = [](const StoredJob& stored) { OtlpWriter(stored).write(); },
                     .holds_times = true});
}

}  // namespace PERFHIST_NAMESPACE::write
