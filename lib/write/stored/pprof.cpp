// pprof's profile.proto, gzipped: sample types for each event's period and count, and a sample for each row.
#include "codec/codec.hpp"
#include "write/stored/pprof_tables.hpp"

namespace PERFHIST_NAMESPACE::write {
namespace {

class PprofWriter {
 public:
  explicit PprofWriter(const StoredJob& job) : job_(job), port_(job.port) {}

  void write() {
    write_header();
    // Rows of several events with the same context and stack become one sample.
    using RowKey = std::pair<ContextId, StackId>;
    std::unordered_map<RowKey, std::vector<std::pair<std::size_t, Weight>>, absl::Hash<RowKey>> shared;
    const std::size_t nr_events = job_.evsels.size();
    for (std::size_t column = 0; column < nr_events && nr_events > 1; ++column) {
      port_.for_each_row(*job_.evsels[column], [&](const OutputRow& row) {
        shared[{row.context, row.stack}].emplace_back(column, row.weight);
      });
    }
    for (const Evsel* evsel : job_.evsels) {
      port_.for_each_row(*evsel, [&](const OutputRow& row) {
        values_ = {row.weight.period, row.weight.count};
        if (nr_events > 1) {
          const auto weights = std::exchange(shared[{row.context, row.stack}], {});
          values_.assign(weights.empty() ? 0 : 2 * nr_events, 0);
          for (const auto& [column, weight] : weights) {
            values_[column] = weight.period;
            values_[nr_events + column] = weight.count;
          }
        }
        if (!values_.empty()) add_sample(row);
        if (bytes_.size() >= kPieceSize) flush();
      });
    }
    flush();
    static_cast<void>(gzip_->finish(consume_));
  }

 private:
  struct Tag {
    std::uint64_t key, text;
    std::int64_t number;
    std::uint64_t unit = 0;
  };

  void write_header() {
    out_.add_uint64(pprof::profile::kComment, ids_.string(pprof::kOwnComment));
    out_.add_uint64(pprof::profile::kComment, ids_.string(pprof::kVersion2));
    if (job_.options.addresses) out_.add_uint64(pprof::profile::kComment, ids_.string(pprof::kOnlyAddresses));
    for (const auto& [comment, count] : {std::pair(pprof::kLostSamples, port_.lost_samples()),
                                         std::pair(pprof::kThrottles, port_.throttles())}) {
      if (count != 0)
        out_.add_uint64(pprof::profile::kComment,
                        ids_.string_copy(std::string(comment) + std::to_string(count)));
    }
    if (!job_.evsels.empty() && std::ranges::all_of(job_.evsels, port_.is_user_only))
      out_.add_uint64(pprof::profile::kComment, ids_.string(pprof::kUserOnly));
    const Evsel* preferred = nullptr;
    for (const Evsel* evsel : job_.evsels) {
      add_type(pprof::profile::kSampleType, type_name(evsel->name()), evsel->unit());
      if (preferred == nullptr || (evsel->is_default() && !preferred->is_default())) preferred = evsel;
    }
    for (const Evsel* evsel : job_.evsels)
      add_type(pprof::profile::kSampleType, pprof::count_type(type_name(evsel->name()), job_.evsels.size()),
               "count");
    if (preferred != nullptr)
      out_.add_uint64(pprof::profile::kDefaultSampleType, ids_.string_copy(type_name(preferred->name())));

    const ProfileInfo &given = job_.options.info, &read = port_.info();
    out_.add_int64(pprof::profile::kTime, given.time != 0 ? given.time : read.time);
    out_.add_int64(pprof::profile::kDuration, given.duration != 0 ? given.duration : read.duration);
    write_period(preferred);
    ids_.add_mappings(!given.program.empty() ? given.program : read.program);
  }

  /// Where nothing says otherwise, it is the mean period of the preferred event.
  void write_period(const Evsel* preferred) {
    const ProfileInfo& given = job_.options.info;
    ProfileInfo sampling = !given.period_type.empty() ? given : port_.info();
    if (sampling.period_type.empty() && preferred != nullptr) {
      const Weight& total = preferred->total();
      if (sampling.period == 0 && total.count > 0)
        sampling.period = std::max<std::int64_t>(total.period / total.count, 0);
      sampling.period_type = preferred->name();
      sampling.period_unit = preferred->unit();
    }
    add_type(pprof::profile::kPeriodType, type_name(sampling.period_type),
             !given.period_unit.empty() ? given.period_unit : sampling.period_unit);
    out_.add_int64(pprof::profile::kPeriod, given.period != 0 ? given.period : sampling.period);
  }

  std::string type_name(std::string name) const {
    if (job_.options.plain_types)
      std::ranges::replace_if(name, [](char c) { return c == '-' || c == ':'; }, '_');
    return name;
  }

  void add_type(std::uint32_t field, std::string name, std::string unit) {
    const std::uint64_t name_id = ids_.string_copy(std::move(name)),
                        unit_id = ids_.string_copy(std::move(unit));
    protozero::pbf_writer type(out_, field);
    type.add_uint64(pprof::value_type::kType, name_id);
    type.add_uint64(pprof::value_type::kUnit, unit_id);
  }

  void add_sample(const OutputRow& row) {
    const std::span<const LocationId> stack = places_.frames_of(row);
    locations_.clear();
    for (std::size_t begin = 0, end = 0; begin < stack.size(); begin = ++end) {
      while (end + 1 < stack.size() && port_.is_inlined(stack[end])) ++end;
      locations_.push_back(ids_.location(stack.subspan(begin, end + 1 - begin)));
    }
    if (tagged_context_ != row.context) tag_context(row.context);
    tags_.resize(nr_context_tags_);
    const Mode mode = port_.mode_of(row.context);
    if (mode != port_.mode_of(stack[0])) tag(pprof::kMode, static_cast<int>(mode));
    if (port_.is_inlined(stack[0]) && stack[0] != row.leaf) tag(pprof::kOuterSelf, 1);

    protozero::pbf_writer message(out_, pprof::profile::kSample);
    message.add_packed_uint64(pprof::sample::kLocationId, locations_.begin(), locations_.end());
    message.add_packed_int64(pprof::sample::kValue, values_.begin(), values_.end());
    for (const Tag& one : tags_) {
      protozero::pbf_writer label(message, pprof::sample::kLabel);
      label.add_uint64(pprof::label::kKey, one.key);
      one.text != 0 ? label.add_uint64(pprof::label::kText, one.text)
                    : label.add_int64(pprof::label::kNumber, one.number);
      if (one.unit != 0) label.add_uint64(pprof::label::kUnit, one.unit);
    }
  }

  /// pprof drops a 0 that has no unit. So it gets the unit that pprof assumes for the key's other values.
  void tag(std::string_view key, std::int64_t number) {
    const std::uint64_t id = ids_.string(key);
    const bool is_of_bytes = key == "alignment" || key == "request";
    tags_.push_back({id, 0, number, number != 0 ? 0 : is_of_bytes ? ids_.string("bytes") : id});
  }

  void tag(std::string_view key, std::string_view text) {
    tags_.push_back({ids_.string(key), ids_.string(text), 0});
  }

  void tag_context(ContextId id) {
    const Context context = port_.context(id);
    tags_.clear();
    const auto has_label = [&](std::string_view key, const std::string& value) {
      return std::ranges::any_of(context.labels, [&](const Label& label) {
        return label.key == key &&
               (label.text ? *label.text == value : std::to_string(label.number) == value);
      });
    };
    for (const Label& label : context.labels) {
      const std::string_view key = label.key.empty() ? "[unknown]" : label.key;
      label.text ? tag(key, *label.text) : tag(key, label.number);
    }
    if (!context.comm.empty() && context.comm != "[unknown]" &&
        !has_label(pprof::kComm, std::string(context.comm)))
      tag(pprof::kComm, context.comm);
    for (const auto& [key, number] :
         {std::pair(pprof::kPid, context.pid), {pprof::kTid, context.tid}, {pprof::kCpu, context.cpu}}) {
      if (number != -1 && !has_label(key, std::to_string(number))) tag(key, number);
    }
    const std::string_view name = port_.thread_name(context.tid);
    if (!places_.has_main_thread(context.pid) && name == port_.process_name(context.pid) &&
        context.pid != -1) {
      tag(pprof::kProcessName, name);
    } else if (name != context.comm && context.tid != -1) {
      tag(pprof::kThreadName, name);
    }
    tagged_context_ = id;
    nr_context_tags_ = tags_.size();
  }

  void flush() {
    static_cast<void>(gzip_->feed(bytes_, consume_));  // Compressing cannot fail.
    bytes_.clear();
  }

  const StoredJob& job_;
  WriterPort& port_;
  std::string bytes_;
  protozero::pbf_writer out_{bytes_};
  PprofPlaces places_{job_};
  PprofTables ids_{job_, places_, out_};
  std::unique_ptr<codec::Stream> gzip_ = codec::gzip_encoder();
  codec::Stream::Consumer consume_ = [this](std::string_view piece) { hand_over(job_.sink, piece); };

  std::vector<std::uint64_t> locations_;
  std::vector<std::int64_t> values_;
  std::vector<Tag> tags_;  // Those of `tagged_context_` come first.
  ContextId tagged_context_ = kNoId;
  std::size_t nr_context_tags_ = 0;
};

}  // namespace

void write_pprof(const Job& job) {
  write_stored(job, {.holds_one_event = false, .holds_addresses = true, .write = [](const StoredJob& stored) {
                       PprofWriter(stored).write();
                     }});
}

}  // namespace PERFHIST_NAMESPACE::write
