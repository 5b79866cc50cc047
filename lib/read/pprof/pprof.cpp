// pprof's profile.proto. Each sample type is an event whose period is its value.
#include <absl/strings/str_cat.h>

#include "read/base/format.hpp"
#include "read/pprof/locations.hpp"
#include "syntax/pprof_schema.hpp"
#include "syntax/text.hpp"

namespace PERFHIST_NAMESPACE::read {
namespace {

using namespace pprof;
using namespace pprof_input;

class PprofReader {
 public:
  PprofReader(Input& input, Destination& destination)
      : destination_(destination), message_(split_message(input.whole(), destination.original_size())) {
    if (message_.flaw.code() != ErrorCode::truncated) check(message_.flaw);
    for (const std::uint64_t comment : message_.comments) {
      const std::string_view text = message_.string(comment);
      marks_.take(text);
      destination.describe("comment", std::string(text));
    }
    for (const auto& [name, field] :
         {std::pair("time", profile::kTime), std::pair("duration", profile::kDuration)}) {
      if (message_.numbers[field] != 0)
        destination.describe(name, std::to_string(message_.numbers[field]) + " nanoseconds");
    }
    open_evsels();
    const auto time = static_cast<std::int64_t>(message_.numbers[profile::kTime]);
    file_ = {time > 0 ? time : input.modified_at(), input.location()};
  }

  void read() {
    take_info();
    const Locations locations(message_, marks_, file_, destination_);
    std::size_t index = 0;
    for_each_part(message_.whole_fields, profile::kSample, [&](std::string_view sample) {
      if (index++ % 1024 == 0) destination_.report_progress(index - 1, message_.nr_samples);
      try {
        add_sample(sample, locations);
      } catch (const ReadError& error) {
        throw located("sample " + std::to_string(index), error);
      }
    });
  }

  /// Call it once the samples have counted. They have the time 0, so these names are the later ones.
  void finish() {
    own_labels_.name_threads(destination_, 0);
    check(message_.flaw);
  }

 private:
  std::pair<std::string_view, std::string_view> name_and_unit(std::string_view value_type) const {
    const Numbers fields = numbers_of(value_type);
    return {message_.string(fields[value_type::kType]), message_.string(fields[value_type::kUnit])};
  }

  void take_info() {
    const auto number = [&](std::uint32_t field) {
      return std::max<std::int64_t>(static_cast<std::int64_t>(message_.numbers[field]), 0);
    };
    const auto [type, unit] = name_and_unit(message_.period_type);
    marks_.report(destination_);
    destination_.add_info({number(profile::kTime), number(profile::kDuration), number(profile::kPeriod),
                           std::string(marks_.true_name(type)), std::string(marks_.true_name(unit))});
  }

  /// As Go's heap profiles are.
  bool is_sampled_by_bytes() const {
    return name_and_unit(message_.period_type).second == "bytes" && message_.numbers[profile::kPeriod] > 1;
  }

  /// Another tool may have dropped or moved some types, and then each is an event.
  bool has_count_columns() const {
    const std::vector<std::string_view>& types = message_.sample_types;
    const std::size_t nr_events = types.size() / 2;
    for (std::size_t event = 0; event < nr_events; ++event) {
      if (name_and_unit(types[nr_events + event]).first !=
          count_type(name_and_unit(types[event]).first, nr_events))
        return false;
    }
    return types.size() % 2 == 0;
  }

  void open_evsels() {
    has_count_columns_ = marks_.version >= 2 && has_count_columns();
    const std::string_view default_name =
        marks_.true_name(message_.string(message_.numbers[profile::kDefaultSampleType]));
    Evsel* chosen = nullptr;
    for (const std::string_view bytes :
         std::span(message_.sample_types)
             .first(message_.sample_types.size() / (has_count_columns_ ? 2 : 1))) {
      const auto [written_name, written_unit] = name_and_unit(bytes);
      const std::string_view name = marks_.true_name(written_name), unit = marks_.true_name(written_unit);
      if (name == "samples" && unit == "count" && !marks_.is_own()) count_column_ = evsels_.size();
      evsels_.push_back(&destination_.evsel(name.empty() ? "samples" : name, unit));
      Destination::add_traits(*evsels_.back(),
                              {.has_moved_callers = true, .is_user_only = marks_.is_user_only});
      if (marks_.is_own() ? marks_.has_estimates : is_sampled_by_bytes())
        destination_.mark_as_estimates(*evsels_.back());
      destination_.describe("event", std::string(name) + " in " + std::string(unit));
      if (chosen == nullptr || chosen->name() != default_name)
        chosen = evsels_.back();  // The named default, or with none the last.
    }
    if (chosen == nullptr) return;
    Destination::add_traits(*chosen, {.is_default = true});
    destination_.describe("default event", chosen->name());
  }

  void add_sample(std::string_view bytes, const Locations& locations) {
    list_of(bytes, sample::kValue, values_);
    if (values_.size() != message_.sample_types.size()) {
      fail(ErrorCode::format, absl::StrCat("damaged: it has ", values_.size(), " values for ",
                                           message_.sample_types.size(), " sample types"));
    }
    list_of(bytes, sample::kLocationId, ids_);
    chain_.clear();
    for (const std::uint64_t id : ids_) {
      for (const LocationId frame : locations.frames_of(locations.find(id))) chain_.push_back(frame);
      if (chain_.size() > kMaxStackDepth) check(stack_too_deep(std::max(chain_.size(), ids_.size())));
    }
    destination_.expand(chain_.size() / 8 + 4);  // Even one that counts for nothing takes time.
    const Locations::Place leaf = ids_.empty() ? Locations::Place() : locations.find(ids_[0]);
    Sample added{.context = {locations.program(), -1, -1, -1, leaf.mode},
                 .internal = {std::span(chain_).subspan(locations.first_kept(chain_))}};
    if (count_column_ < values_.size())
      added.weight.count = static_cast<std::int64_t>(values_[count_column_]);
    take_labels(bytes, leaf, added);
    for (std::size_t column = 0; column < evsels_.size(); ++column) {
      if (has_count_columns_)
        added.weight.count = static_cast<std::int64_t>(values_[evsels_.size() + column]);
      added.weight.period = static_cast<std::int64_t>(values_[column]);
      added.internal.is_debit = added.weight.period < 0;
      if (added.weight.period != 0 || (has_count_columns_ && added.weight.count != 0))
        destination_.add(*evsels_[column], added);
    }
  }

  void take_labels(std::string_view bytes, const Locations::Place& leaf, Sample& added) {
    parts_of(bytes, sample::kLabel, label_bytes_);
    if (label_bytes_.size() > kMaxLabels + 8) check(too_many_labels());
    labels_.clear();
    for (const std::string_view one : label_bytes_) {
      const Numbers fields = numbers_of(one);
      Label tag{marks_.true_name(message_.string(fields[label::kKey]))};
      if (fields[label::kText] != 0) tag.text = message_.string(fields[label::kText]);
      if (!tag.text) tag.number = static_cast<std::int64_t>(fields[label::kNumber]);
      if (own_labels_.take(marks_, tag, std::span(chain_).first(leaf.nr_frames), added)) continue;
      take_context(tag, added.context);
      const bool is_only_context =
          marks_.is_own() && (tag.key == kComm || tag.key == kPid || tag.key == kTid || tag.key == kCpu);
      if (!is_only_context) labels_.push_back(tag);
    }
    added.context.labels = labels_;
    own_labels_.end_sample(added.context);
  }

  /// Fills in the context from labels, under each of the names that profilers use for them.
  static void take_context(const Label& tag, Context& context) {
    const auto id = [&] {
      return tag.text ? text::to_number<std::int32_t>(*tag.text).value_or(-1)
                      : static_cast<std::int32_t>(tag.number);
    };
    if (tag.text && (tag.key == kComm || tag.key == "thread_name" || tag.key == "thread_comm"))
      context.comm = *tag.text;
    if (tag.key == kPid) context.pid = id();
    if (tag.key == kTid || tag.key == "thread_id") context.tid = id();
    if (tag.key == kCpu) context.cpu = id();
  }

  Destination& destination_;
  Message message_;
  Marks marks_;
  OwnLabels own_labels_;
  bool has_count_columns_ = false;
  ProfileFile file_;
  std::vector<Evsel*> evsels_;
  std::size_t count_column_ = SIZE_MAX;
  std::vector<std::uint64_t> values_, ids_;
  std::vector<LocationId> chain_;
  std::vector<std::string_view> label_bytes_;
  std::vector<Label> labels_;
};

void read_pprof(Input& input, Destination& destination) {
  destination.refuse_time_ranges();
  destination.limit_expansion(input.whole().size());
  PprofReader reader(input, destination);
  if (destination.options().header_only) return;
  destination.in_batches([&] { reader.read(); });
  reader.finish();
}

}  // namespace

const Format kPprof = {"pprof", looks_like_message, read_pprof};

}  // namespace PERFHIST_NAMESPACE::read
