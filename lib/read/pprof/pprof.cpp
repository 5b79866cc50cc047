// pprof's profile.proto. Each sample type is an event whose period is its value.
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
      : destination_(destination), message_(split_message(input.whole())) {
    if (message_.flaw.code() != ErrorCode::truncated) check(message_.flaw);
    for (const std::uint64_t comment : message_.comments) {
      is_own_ |= message_.string(comment) == kOwnComment;
      destination.describe("comment", std::string(message_.string(comment)));
    }
    for (const auto& [name, field] :
         {std::pair("time", profile::kTime), std::pair("duration", profile::kDuration)}) {
      if (message_.numbers[field] != 0)
        destination.describe(name, std::to_string(message_.numbers[field]) + " nanoseconds");
    }
    open_evsels();
    const auto time = static_cast<std::int64_t>(message_.numbers[profile::kTime]);
    recorded_at_ = time > 0 ? time : input.modified_at();
  }

  void read() {
    const Locations locations(message_, is_own_, recorded_at_, destination_);
    for (std::size_t index = 0; index < message_.samples.size(); ++index) {
      if (index % 1024 == 0) destination_.report_progress(index, message_.samples.size());
      try {
        add_sample(message_.samples[index], locations);
      } catch (const ReadError& error) {
        throw located("sample " + std::to_string(index + 1), error);
      }
    }
    check(message_.flaw);
  }

 private:
  void open_evsels() {
    const std::string_view default_name = message_.string(message_.numbers[profile::kDefaultSampleType]);
    Evsel* chosen = nullptr;
    for (const std::string_view bytes : message_.sample_types) {
      const Numbers fields = numbers_of(bytes);
      const std::string_view name = message_.string(fields[value_type::kType]),
                             unit = message_.string(fields[value_type::kUnit]);
      if (name == "samples" && unit == "count" && !is_own_) count_column_ = evsels_.size();
      evsels_.push_back(&destination_.evsel(name.empty() ? "samples" : name, unit));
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
    if (values_.size() != evsels_.size()) {
      fail(ErrorCode::format, "damaged: it has " + std::to_string(values_.size()) + " values for " +
                                  std::to_string(evsels_.size()) + " sample types");
    }
    list_of(bytes, sample::kLocationId, ids_);
    chain_.clear();
    for (const std::uint64_t id : ids_) {
      for (const LocationId frame : locations.frames_of(locations.find(id))) chain_.push_back(frame);
      if (chain_.size() > kMaxStackDepth) check(stack_too_deep(std::max(chain_.size(), ids_.size())));
    }
    const Locations::Place leaf = ids_.empty() ? Locations::Place() : locations.find(ids_[0]);
    Sample added{.context = {locations.program(), -1, -1, -1, leaf.mode}, .internal = {chain_}};
    if (count_column_ < values_.size())
      added.weight.count = static_cast<std::int64_t>(values_[count_column_]);
    take_labels(bytes, leaf, added);
    for (std::size_t column = 0; column < values_.size(); ++column) {
      added.weight.period = static_cast<std::int64_t>(values_[column]);
      added.internal.is_debit = added.weight.period < 0;
      if (added.weight.period != 0) destination_.add(*evsels_[column], added);
    }
  }

  void take_labels(std::string_view bytes, const Locations::Place& leaf, Sample& added) {
    parts_of(bytes, sample::kLabel, label_bytes_);
    if (label_bytes_.size() > kMaxLabels + 8) check(too_many_labels());
    labels_.clear();
    for (const std::string_view one : label_bytes_) {
      const Numbers fields = numbers_of(one);
      Label tag{message_.string(fields[label::kKey]), std::nullopt,
                static_cast<std::int64_t>(fields[label::kNumber])};
      if (fields[label::kText] != 0) tag.text = message_.string(fields[label::kText]);
      if (is_own_ && tag.key == kCount) {
        added.weight.count = tag.number;
      } else if (is_own_ && tag.key == kMode) {
        added.context.mode =
            static_cast<Mode>(std::clamp<std::int64_t>(tag.number, 0, static_cast<int>(Mode::unknown)));
      } else if (is_own_ && tag.key == kOuterSelf) {
        if (leaf.nr_frames > 0) added.internal.leaf = chain_[leaf.nr_frames - 1];
      } else {
        take_context(tag, added.context);
        const bool is_only_context =
            is_own_ && (tag.key == kComm || tag.key == kPid || tag.key == kTid || tag.key == kCpu);
        if (!is_only_context) labels_.push_back(tag);
      }
    }
    added.context.labels = labels_;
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
  bool is_own_ = false;
  std::int64_t recorded_at_ = 0;
  std::vector<Evsel*> evsels_;
  std::size_t count_column_ = SIZE_MAX;
  std::vector<std::uint64_t> values_, ids_;
  std::vector<LocationId> chain_;
  std::vector<std::string_view> label_bytes_;
  std::vector<Label> labels_;
};

void read_pprof(Input& input, Destination& destination) {
  destination.refuse_time_ranges();
  PprofReader reader(input, destination);
  if (!destination.options().header_only) destination.in_batches([&] { reader.read(); });
}

}  // namespace

const Format kPprof = {"pprof", looks_like_message, read_pprof};

}  // namespace PERFHIST_NAMESPACE::read
