// OpenTelemetry's ProfilesData. The profiles of one type, whatever their resources, are one event.
#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "read/base/format.hpp"
#include "read/otlp/dictionary.hpp"
#include "syntax/otlp_schema.hpp"
#include "syntax/pprof_schema.hpp"
#include "syntax/text.hpp"

namespace PERFHIST_NAMESPACE::read {
namespace {

using namespace otlp_input;

/// A sample's values and times. Either list may be empty, and a file may have them in several pieces.
struct Observations {
  void read_lists(std::string_view sample) {
    values.clear();
    times.clear();
    for_each_field(sample, [&](pbf_reader& field) {
      if (field.tag() == otlp::sample::kTime && field.wire_type() == Wire::fixed64) {
        times.push_back(field.get_fixed64());
      } else if (field.tag() == otlp::sample::kTime && field.wire_type() == Wire::length_delimited) {
        for (const std::uint64_t time : field.get_packed_fixed64()) times.push_back(time);
      } else if (field.tag() == otlp::sample::kValue && field.wire_type() == Wire::length_delimited) {
        for (const std::int64_t value : field.get_packed_int64()) values.push_back(value);
      } else {
        return false;
      }
      return true;
    });
  }

  /// Then there is a value for each time, if it has any.
  void read(std::string_view sample) {
    read_lists(sample);
    if (values.empty()) values.assign(times.size(), 1);
    if (!times.empty() && times.size() != values.size())
      fail(ErrorCode::format, "damaged: it has " + std::to_string(values.size()) + " values for " +
                                  std::to_string(times.size()) + " times");
  }

  std::vector<std::int64_t> values;
  std::vector<std::uint64_t> times;
};

class OtlpReader {
 public:
  OtlpReader(Input& input, Destination& destination)
      : destination_(destination), messages_(split_messages(input.whole(), destination.original_size())) {
    for (const Data& data : messages_) list_profiles(data);
    pair_counts();
    weigh_counts();
    open_evsels();
    take_info();
    file_ = {info_.time > 0 ? info_.time : input.modified_at(), input.location()};
  }

  void read() {
    has_times() ? destination_.set_time_span(first_, last_) : destination_.refuse_time_ranges();
    destination_.add_info(info_);
    for (const Scope& scope : scopes_) scope.marks.report(destination_);
    for (std::size_t index = 0; index < profiles_.size(); ++index) {
      destination_.report_progress(index, profiles_.size());
      try {
        add_profile(profiles_[index]);
      } catch (const ReadError& error) {
        throw located("profile " + std::to_string(index + 1), error);
      }
    }
  }

  /// Call it once the samples have counted.
  void finish() {
    own_labels_.name_threads(destination_, destination_.last_added());
    destination_.forget_time_span();
    check(messages_.back().flaw);
  }

 private:
  using Type = std::pair<std::string_view, std::string_view>;  // A name and a unit.

  /// All scopes of a message that are not ours count as one.
  struct Scope {
    Marks marks = {};
    std::int64_t clock_offset = 0;
    std::string_view made_up_service = {};
    std::optional<Stacks> stacks = {};
  };
  struct Profile {
    const Data* data;
    Attributes* attributes;
    const std::vector<Label>* resource;
    Scope* scope;
    std::string_view bytes, counts = {};
    std::vector<Label> labels = {};
    std::int64_t number = 0;  // Of its event, if it is ours.
    bool has_times = false;
    bool is_weighed = false;  // Its values are counts, and stand for so many periods.
    Evsel* evsel = nullptr;

    Type type(std::uint32_t field) const {
      const Numbers fields = numbers_of(part_of(bytes, field));
      const auto text = [&](std::uint32_t tag) { return scope->marks.true_name(data->string(fields[tag])); };
      return {text(otlp::value_type::kType), text(otlp::value_type::kUnit)};
    }
    bool has(std::string_view key) const {
      return scope->marks.is_own() && find_label(labels, key) != nullptr;
    }
    bool counts_samples() const {
      return !scope->marks.is_own() && type(otlp::profile::kSampleType) == Type("samples", "count");
    }
    std::int64_t period() const {
      return static_cast<std::int64_t>(numbers_of(bytes)[otlp::profile::kPeriod]);
    }
  };

  bool has_times() const { return first_ <= last_; }

  void list_profiles(const Data& data) {
    Attributes& attributes = attributes_.emplace_back(data);
    Scope& foreign = scopes_.emplace_back();
    for (const std::string_view resource : data.resources) {
      const auto& labels = resources_.emplace_back(
          attributes.inside(part_of(resource, otlp::group::kDescription), otlp::resource::kAttribute));
      for_each_part(resource, otlp::group::kMember, [&](std::string_view group) {
        const std::string_view description = part_of(group, otlp::group::kDescription);
        Scope& scope = part_of(description, otlp::scope::kName) == otlp::kOwnScope
                           ? own_scope(description, attributes)
                           : foreign;
        for_each_part(group, otlp::group::kMember, [&](std::string_view bytes) {
          list_profile({&data, &attributes, &labels, &scope, bytes});
        });
      });
    }
  }

  Scope& own_scope(std::string_view description, Attributes& attributes) {
    destination_.expand(256);
    Scope& scope = scopes_.emplace_back();
    for_each_part(description, otlp::scope::kAttribute, [&](std::string_view pair) {
      if (part_of(pair, otlp::attribute::kKey) != otlp::kMarks) return;
      for_each_part(
          part_of(part_of(pair, otlp::attribute::kValue), otlp::any_value::kArray), 1,
          [&](std::string_view value) { scope.marks.take(part_of(value, otlp::any_value::kText)); });
    });
    for (const Label& label : attributes.inside(description, otlp::scope::kAttribute)) {
      if (label.key == otlp::kClockOffset) scope.clock_offset = label.number;
      if (label.key == otlp::kProgramPath) info_.program = label.text.value_or("");
      if (label.key == otlp::kMadeUpService) scope.made_up_service = label.text.value_or("");
    }
    destination_.describe("comment", std::string(pprof::kOwnComment));
    return scope;
  }

  void list_profile(Profile profile) {
    profile.attributes->list(profile.bytes, otlp::profile::kAttribute, profile.labels);
    destination_.expand(64 + 16 * profile.labels.size());
    if (profile.has(otlp::kEvent)) profile.number = find_label(profile.labels, otlp::kEvent)->number;
    for_each_part(profile.bytes, otlp::profile::kSample, [&](std::string_view sample) {
      periods_.read_lists(sample);
      profile.has_times |= !periods_.times.empty();
      for (std::uint64_t time : periods_.times) {
        time -= static_cast<std::uint64_t>(profile.scope->clock_offset);
        first_ = std::min(first_, time), last_ = std::max(last_, time);
      }
    });
    profiles_.push_back(std::move(profile));
  }

  void pair_counts() {
    const auto key_of = [](const Profile& each) {
      return std::tuple(each.scope, each.number, each.has_times);
    };
    std::map<std::tuple<Scope*, std::int64_t, bool>, std::string_view> counts;
    std::erase_if(profiles_, [&](const Profile& each) {
      return each.has(otlp::kCounts) && counts.emplace(key_of(each), each.bytes).second;
    });
    for (Profile& profile : profiles_) {
      if (const auto found = counts.find(key_of(profile)); found != counts.end())
        profile.counts = found->second;
    }
  }

  /// Counts of samples that were taken at different rates can be neither summed nor compared, but what they
  /// stand for can. So as in pprof, that is an event too, and the default.
  void weigh_counts() {
    std::set<std::int64_t> periods;
    std::set<std::string_view> types;
    for (const Profile& profile : profiles_) {
      types.insert(profile.type(otlp::profile::kSampleType).first);
      if (profile.counts_samples() && profile.period() > 0) periods.insert(profile.period());
    }
    std::vector<Profile> weighed;
    std::erase_if(profiles_, [&](const Profile& profile) {
      const std::string_view type = profile.type(otlp::profile::kPeriodType).first;
      if (profile.scope->marks.is_own() || !profile.counts_samples() || profile.period() <= 0 ||
          type.empty() || types.contains(type))
        return false;
      weighed.push_back(profile);
      weighed.back().is_weighed = true;
      return periods.size() > 1;
    });
    profiles_.insert(profiles_.end(), weighed.begin(), weighed.end());
  }

  void open_evsels() {
    std::ranges::sort(profiles_, {}, [](const Profile& each) {
      return std::tuple(each.is_weighed, each.number, each.bytes.data());
    });
    std::map<std::tuple<std::string_view, std::string_view, std::int64_t>, Evsel*> known;
    for (Profile& profile : profiles_) {
      const auto [name, unit] =
          profile.type(profile.is_weighed ? otlp::profile::kPeriodType : otlp::profile::kSampleType);
      Evsel*& evsel = known[{name, unit, profile.number}];
      if (evsel == nullptr) {
        evsel = &destination_.evsel(name.empty() ? "samples" : name, unit);
        destination_.describe("event", std::string(name) + " in " + std::string(unit));
      }
      profile.evsel = evsel;
      if (profile.scope->marks.has_estimates) destination_.mark_as_estimates(*evsel);
      Destination::add_traits(*evsel,
                              {.is_default = profile.is_weighed || profile.has(otlp::kDefault),
                               .has_spans = profile.has(otlp::kSpans) && evsel->unit() == "nanoseconds",
                               .has_moved_callers = true,
                               .is_user_only = profile.scope->marks.is_user_only});
    }
  }

  /// The profiles of a file lie side by side in time, so their durations do not add up.
  void take_info() {
    constexpr std::uint64_t kLatest = INT64_MAX;
    std::uint64_t start = kLatest, end = 0, longest = 0;
    for (const Profile& profile : profiles_) {
      const Numbers fields = numbers_of(profile.bytes);
      const std::uint64_t time = std::min(fields[otlp::profile::kTime], kLatest),
                          duration = std::min(fields[otlp::profile::kDuration], kLatest - time);
      longest = std::max(longest, duration);
      if (time != 0) start = std::min(start, time), end = std::max(end, time + duration);
      if (has_times()) info_.clock_offset = profile.scope->clock_offset;
      if (const auto period = static_cast<std::int64_t>(fields[otlp::profile::kPeriod]);
          period > 0 && (info_.period == 0 || profile.has(otlp::kDefault))) {
        info_.period = period;
        std::tie(info_.period_type, info_.period_unit) = profile.type(otlp::profile::kPeriodType);
      }
    }
    info_.time = static_cast<std::int64_t>(end != 0 ? start : 0);
    info_.duration = static_cast<std::int64_t>(end != 0 ? end - start : longest);
  }

  void add_profile(const Profile& profile) {
    Scope& scope = *profile.scope;
    Stacks& stacks = scope.stacks ? *scope.stacks
                                  : scope.stacks.emplace(*profile.data, *profile.attributes, scope.marks,
                                                         file_, destination_);
    const bool counts_samples = profile.counts_samples();
    const std::int64_t scale = profile.is_weighed ? profile.period() : 1;  // That is a pass over the profile.
    std::vector<std::string_view> counts;
    for_each_part(profile.counts, otlp::profile::kSample,
                  [&](std::string_view bytes) { destination_.expand(4), counts.push_back(bytes); });
    std::size_t index = 0;
    for_each_part(profile.bytes, otlp::profile::kSample, [&](std::string_view bytes) {
      destination_.expand(bytes.size());
      Sample sample = sample_of(profile, bytes, stacks.at(numbers_of(bytes)[otlp::sample::kStack]));
      periods_.read(bytes);
      counts_.read(index < counts.size() ? counts[index++] : std::string_view());
      if (!profile.counts.empty() && counts_.values.size() != periods_.values.size())
        fail(ErrorCode::format, "damaged: the profile of its counts has other samples");
      for (std::size_t at = 0; at < periods_.values.size(); ++at) {
        const std::int64_t value = periods_.values[at];
        std::int64_t period = 0;
        if (__builtin_mul_overflow(value, scale, &period))
          fail(ErrorCode::overflow, "a count times its period is past the limit of 2^63 - 1");
        sample.weight = {!profile.counts.empty() ? counts_.values[at] : counts_samples ? value : 1, period};
        sample.time = !periods_.times.empty()
                          ? periods_.times[at] - static_cast<std::uint64_t>(scope.clock_offset)
                      : has_times() ? kUntimed
                                    : 0;
        // A free must cancel its allocation.
        sample.internal.is_debit = period < 0 && (!profile.evsel->is_level() || periods_.times.empty());
        if (period != 0 || (scope.marks.is_own() && sample.weight.count != 0))
          destination_.add(*profile.evsel, sample);
      }
    });
  }

  /// Its labels last until the next call.
  Sample sample_of(const Profile& profile, std::string_view bytes, const Stacks::Stack& stack) {
    const Marks& marks = profile.scope->marks;
    Sample sample{.context = {kUnknownName, -1, -1, -1, stack.mode}, .internal = {stack.chain}};
    profile.attributes->list(bytes, otlp::sample::kAttribute, given_);
    // A sample's own attribute goes before its profile's, and that before its resource's.
    for (const std::vector<Label>* outer : {&profile.labels, profile.resource}) {
      destination_.expand(outer->size() * (1 + given_.size() / 16));
      for (const Label& label : *outer) {
        const bool is_ours =
            marks.is_own() && (label.key.starts_with(otlp::kOwnPrefix) ||
                               (label.key == otlp::kService && label.text == profile.scope->made_up_service));
        if (!is_ours && find_label(given_, label.key) == nullptr) given_.push_back(label);
      }
    }
    if (const Label* program = marks.is_own() ? nullptr : find_label(given_, otlp::kProgram))
      sample.context.comm = program->text.value_or(kUnknownName);
    labels_.clear();
    for (Label label : given_) {
      if (take_context(label, sample.context) || (marks.is_own() && label.key == otlp::kDebit)) continue;
      label.key = marks.true_name(label.key);
      if (!own_labels_.take(marks, label, std::span(stack.chain).first(stack.nr_leaf_frames), sample))
        labels_.push_back(label);
    }
    const std::string_view link =
        profile.data->at(otlp::dictionary::kLink, numbers_of(bytes)[otlp::sample::kLink]);
    for (const auto& [key, field, hex] : {std::tuple(otlp::kTraceIdLabel, otlp::link::kTraceId, &trace_id_),
                                          {otlp::kSpanIdLabel, otlp::link::kSpanId, &span_id_}}) {
      *hex = to_hex(part_of(link, field).substr(0, 16));
      if (hex->find_first_not_of('0') != hex->npos) labels_.push_back({key, *hex});
    }
    sample.context.labels = labels_;
    own_labels_.end_sample(sample.context);
    return sample;
  }

  static bool take_context(const Label& label, Context& context) {
    if (label.key == otlp::kThreadName && label.text) {
      context.comm = *label.text;
      return true;
    }
    for (const auto& [key, id] :
         {std::pair(otlp::kPid, &context.pid), {otlp::kTid, &context.tid}, {otlp::kCpu, &context.cpu}}) {
      if (label.key != key) continue;
      *id = label.text ? text::to_number<std::int32_t>(*label.text).value_or(-1)
                       : static_cast<std::int32_t>(label.number);
      return true;
    }
    return false;
  }

  Destination& destination_;
  const std::vector<Data> messages_;
  std::deque<Attributes> attributes_;  // By message.
  std::deque<std::vector<Label>> resources_;
  std::deque<Scope> scopes_;
  std::vector<Profile> profiles_;
  std::uint64_t first_ = UINT64_MAX, last_ = 0;  // Of the samples' times.
  ProfileInfo info_;
  ProfileFile file_;
  pprof_input::OwnLabels own_labels_;

  Observations periods_, counts_;
  std::vector<Label> given_, labels_;
  std::string trace_id_, span_id_;
};

void read_otlp(Input& input, Destination& destination) {
  destination.limit_expansion(input.whole().size());
  OtlpReader reader(input, destination);
  if (destination.options().header_only) return;
  destination.in_batches([&] { reader.read(); });
  reader.finish();
}

}  // namespace

const Format kOtlp = {"OTLP", looks_like_otlp, read_otlp};

}  // namespace PERFHIST_NAMESPACE::read
