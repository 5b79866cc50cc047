// pprof's profile.proto, gzipped: a sample type for each event, and a sample for each row.
#include "codec/codec.hpp"
#include "write/pprof_tables.hpp"

namespace PERFHIST_NAMESPACE::write {
namespace {

class PprofWriter {
 public:
  explicit PprofWriter(const Job& job) : job_(job), port_(job.port) {}

  void write() {
    out_.add_uint64(pprof::profile::kComment, ids_.string(pprof::kOwnComment));
    const Evsel* preferred = nullptr;
    for (const Evsel* evsel : job_.evsels) {
      const std::uint64_t name = ids_.string(evsel->name()), unit = ids_.string(evsel->unit());
      protozero::pbf_writer type(out_, pprof::profile::kSampleType);
      type.add_uint64(pprof::value_type::kType, name);
      type.add_uint64(pprof::value_type::kUnit, unit);
      if (preferred == nullptr || (evsel->is_default() && !preferred->is_default())) preferred = evsel;
    }
    if (preferred != nullptr)
      out_.add_uint64(pprof::profile::kDefaultSampleType, ids_.string(preferred->name()));

    // Rows of several events with the same context, stack and count become one sample.
    using RowKey = std::tuple<ContextId, StackId, std::int64_t>;
    std::unordered_map<RowKey, std::vector<std::int64_t>, absl::Hash<RowKey>> shared;
    const std::size_t nr_columns = job_.evsels.size();
    for (std::size_t column = 0; column < nr_columns && nr_columns > 1; ++column) {
      port_.for_each_row(*job_.evsels[column], [&](const OutputRow& row) {
        shared.try_emplace({row.context, row.stack, row.weight.count}, nr_columns).first->second[column] =
            row.weight.period;
      });
    }
    for (const Evsel* evsel : job_.evsels) {
      port_.for_each_row(*evsel, [&](const OutputRow& row) {
        values_.assign(1, row.weight.period);
        if (nr_columns > 1) values_ = std::exchange(shared[{row.context, row.stack, row.weight.count}], {});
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
  };

  void add_sample(const OutputRow& row) {
    const std::span<const LocationId> stack = port_.frames_of(row);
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
    if (row.weight.count != 1) tags_.push_back({count_key_, 0, row.weight.count});

    protozero::pbf_writer message(out_, pprof::profile::kSample);
    message.add_packed_uint64(pprof::sample::kLocationId, locations_.begin(), locations_.end());
    message.add_packed_int64(pprof::sample::kValue, values_.begin(), values_.end());
    for (const Tag& one : tags_) {
      protozero::pbf_writer label(message, pprof::sample::kLabel);
      label.add_uint64(pprof::label::kKey, one.key);
      one.text != 0 ? label.add_uint64(pprof::label::kText, one.text)
                    : label.add_int64(pprof::label::kNumber, one.number);
    }
  }

  void tag(std::string_view key, std::int64_t number) { tags_.push_back({ids_.string(key), 0, number}); }

  void tag_context(ContextId id) {
    const Context context = port_.context(id);
    tags_.clear();
    for (const Label& label : context.labels)
      tags_.push_back({ids_.string(label.key), label.text ? ids_.string(*label.text) : 0, label.number});
    if (!context.comm.empty() && context.comm != "[unknown]")
      tags_.push_back({ids_.string(pprof::kComm), ids_.string(context.comm), 0});
    if (context.pid != -1) tag(pprof::kPid, context.pid);
    if (context.tid != -1) tag(pprof::kTid, context.tid);
    if (context.cpu != -1) tag(pprof::kCpu, context.cpu);
    tagged_context_ = id;
    nr_context_tags_ = tags_.size();
  }

  void flush() {
    static_cast<void>(gzip_->feed(bytes_, consume_));  // Compressing cannot fail.
    bytes_.clear();
  }

  const Job& job_;
  WriterPort& port_;
  std::string bytes_;
  protozero::pbf_writer out_{bytes_};
  PprofTables ids_{port_, out_};
  std::uint64_t count_key_ = ids_.string(pprof::kCount);
  std::unique_ptr<codec::Stream> gzip_ = codec::gzip_encoder();
  codec::Stream::Consumer consume_ = [this](std::string_view piece) {
    if (!piece.empty() && !job_.sink(piece)) throw Canceled();
  };

  std::vector<std::uint64_t> locations_;
  std::vector<std::int64_t> values_;
  std::vector<Tag> tags_;  // Those of `tagged_context_` come first.
  ContextId tagged_context_ = kNoId;
  std::size_t nr_context_tags_ = 0;
};

}  // namespace

const Format kPprof = {"pprof", false, [](const Job& job) { PprofWriter(job).write(); }};

}  // namespace PERFHIST_NAMESPACE::write
