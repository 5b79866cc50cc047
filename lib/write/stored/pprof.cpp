// pprof's profile.proto, gzipped: sample types for each event's period and count, and a sample for each row.
#include "codec/codec.hpp"
#include "write/stored/pprof_tables.hpp"
#include "write/stored/row_labels.hpp"

namespace PERFHIST_NAMESPACE::write {
namespace {

/// Rows of several events with the same context and stack become one sample.
class SharedRows {
 public:
  void add(const OutputRow& row, std::size_t column) {
    RowId id = find(row);
    if (id == kNoId) {
      id = index_.add(hash_of(row), [&] {
        samples_.push_back({row.context, row.stack});
        return RowId{static_cast<std::uint32_t>(samples_.size() - 1)};
      });
    }
    cells_.push_back({row.weight, column, std::exchange(samples_[to_index(id)].last, cells_.size())});
    ++nr_left_;
  }

  bool empty() const { return nr_left_ == 0; }

  /// Sets the periods and then the counts of all events. Returns false if it has already given that sample.
  bool take(const OutputRow& row, std::span<std::int64_t> values) {
    std::size_t at = std::exchange(samples_[to_index(find(row))].last, kEnd);
    if (at == kEnd) return false;
    std::ranges::fill(values, 0);
    for (; at != kEnd; at = cells_[at].previous, --nr_left_) {
      values[cells_[at].column] = cells_[at].weight.period;
      values[values.size() / 2 + cells_[at].column] = cells_[at].weight.count;
    }
    return true;
  }

 private:
  static constexpr std::size_t kEnd = SIZE_MAX;
  struct Shared {
    ContextId context;
    StackId stack;
    std::size_t last = kEnd;  // Its cells are a list.
  };
  struct Cell {
    Weight weight;
    std::size_t column, previous;
  };

  static std::size_t hash_of(const OutputRow& row) { return absl::HashOf(row.context, row.stack); }
  RowId find(const OutputRow& row) const {
    return index_.find(hash_of(row), [&](RowId id) {
      return samples_[to_index(id)].context == row.context && samples_[to_index(id)].stack == row.stack;
    });
  }

  IdIndex<RowId> index_;
  std::vector<Shared> samples_;
  std::vector<Cell> cells_;
  std::size_t nr_left_ = 0;
};

class PprofWriter {
 public:
  explicit PprofWriter(const StoredJob& job) : job_(job), port_(job.port) {}

  void write() {
    write_header();
    SharedRows shared;
    const std::size_t nr_events = job_.evsels.size();
    for (std::size_t column = 0; column < nr_events && nr_events > 1; ++column)
      port_.for_each_row(*job_.evsels[column], [&](const OutputRow& row) { shared.add(row, column); });
    values_.resize(2 * nr_events);
    for (const Evsel* evsel : job_.evsels) {
      if (nr_events > 1 && shared.empty()) break;
      port_.for_each_row(*evsel, [&](const OutputRow& row) {
        if (nr_events == 1) values_ = {row.weight.period, row.weight.count};
        if (nr_events == 1 || shared.take(row, values_)) add_sample(row);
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
    for (std::string& mark : marks_of(job_)) add_comment(std::move(mark));
    for (const Evsel* evsel : job_.evsels)
      add_type(pprof::profile::kSampleType, names_.of(evsel->name()), evsel->unit());
    for (const Evsel* evsel : job_.evsels)
      add_type(pprof::profile::kSampleType, pprof::count_type(names_.of(evsel->name()), job_.evsels.size()),
               "count");
    ProfileInfo info = info_of(job_);
    if (const Evsel* preferred = preferred_event(job_)) {
      out_.add_uint64(pprof::profile::kDefaultSampleType, ids_.string(names_.of(preferred->name())));
      info = with_period(info, *preferred);
    }
    out_.add_int64(pprof::profile::kTime, info.time);
    out_.add_int64(pprof::profile::kDuration, info.duration);
    add_type(pprof::profile::kPeriodType, names_.of(info.period_type), info.period_unit);
    out_.add_int64(pprof::profile::kPeriod, info.period);
    ids_.add_mappings(info.program);
  }

  void add_comment(std::string text) {
    out_.add_uint64(pprof::profile::kComment, ids_.string_copy(std::move(text)));
  }

  void add_type(std::uint32_t field, std::string_view plain_name, std::string_view unit) {
    const std::uint64_t name_id = ids_.string_copy(std::string(plain_name)),
                        unit_id = ids_.string(names_.of(unit));
    protozero::pbf_writer type(out_, field);
    type.add_uint64(pprof::value_type::kType, name_id);
    type.add_uint64(pprof::value_type::kUnit, unit_id);
  }

  void add_sample(const OutputRow& row) {
    const std::span<const LocationId> stack = places_.frames_of(row);
    locations_.clear();
    places_.for_each_location(
        stack, [&](std::span<const LocationId> frames) { locations_.push_back(ids_.location(frames)); });
    const auto [own, is_new] = context_tags_.try_emplace(row.context);
    if (is_new) {
      const Context context = port_.context(row.context);
      for (const Label& label : labels_.of_context(context, context.labels))
        own->second.push_back(tag_of(label));
    }
    tags_ = own->second;
    for (const Label& label : labels_.of_stack(row, stack)) tags_.push_back(tag_of(label));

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
  Tag tag_of(const Label& label) {
    const std::uint64_t key = ids_.string(label.key);
    if (label.text) return {key, ids_.label_text(*label.text), 0};
    const bool is_of_bytes = label.key == "alignment" || label.key == "request";
    return {key, 0, label.number, label.number != 0 ? 0 : is_of_bytes ? ids_.string("bytes") : key};
  }

  void flush() {
    static_cast<void>(gzip_->feed(bytes_, consume_));  // Compressing cannot fail.
    bytes_.clear();
  }

  const StoredJob& job_;
  WriterPort& port_;
  std::string bytes_;
  protozero::pbf_writer out_{bytes_};
  StoredPlaces places_{job_};
  PprofTables ids_{job_, places_, out_};
  PlainNames names_{[this](std::string mark) { add_comment(std::move(mark)); }};
  RowLabels labels_{port_, places_, names_, {pprof::kComm, pprof::kPid, pprof::kTid, pprof::kCpu, false}};
  std::unique_ptr<codec::Stream> gzip_ = codec::gzip_encoder();
  codec::Stream::Consumer consume_ = [this](std::string_view piece) { hand_over(job_.sink, piece); };

  std::vector<std::uint64_t> locations_;
  std::vector<std::int64_t> values_;
  std::vector<Tag> tags_;
  std::unordered_map<ContextId, std::vector<Tag>> context_tags_;
};

}  // namespace

void write_pprof(const Job& job) {
  write_stored(job, {.holds_one_event = false, .holds_addresses = true, .write = [](const StoredJob& stored) {
                       PprofWriter(stored).write();
                     }});
}

}  // namespace PERFHIST_NAMESPACE::write
