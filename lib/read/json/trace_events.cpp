#include "read/json/trace_events.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <map>
#include <optional>
#include <vector>

#include "read/json/json_errors.hpp"
#include "syntax/text.hpp"

namespace PERFHIST_NAMESPACE::read {
namespace {

/// A text, or else a whole number.
struct Scalar {
  std::optional<std::string> text = {};
  std::int64_t number = 0;
};

struct TraceEvent {
  std::string phase, name = "[unknown]";
  std::optional<long double> start, duration;  // In microseconds.
  std::optional<Scalar> pid, tid, id;
  std::vector<std::pair<std::string, Scalar>> args;
};

std::optional<double> real_in(std::string_view text) {
  double number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  return error == std::errc() && end == text.data() + text.size() ? std::optional(number) : std::nullopt;
}

std::optional<std::int64_t> whole_number_of(const Scalar& value) {
  return value.text ? text::to_number<std::int64_t>(*value.text) : value.number;
}

/// The library takes 0 for no id, so that and a text are hashed, by FNV-1a, to 52 bits.
std::uint64_t request_id_of(const Scalar& value) {
  if (const std::int64_t number = whole_number_of(value).value_or(0); number > 0)
    return static_cast<std::uint64_t>(number);
  std::uint64_t hash = 0xcbf29ce484222325;
  for (const char byte : value.text.value_or(std::to_string(value.number)))
    hash = (hash ^ static_cast<unsigned char>(byte)) * 0x100000001b3;
  return (hash ^ hash >> 51) % (std::uint64_t{1} << 51) + (std::uint64_t{1} << 51);
}

std::uint64_t request_of(const TraceEvent& event) {
  for (const std::string_view key : {"request_id", "request.id", "request", "trace_id"}) {
    const auto found =
        std::ranges::find(event.args, key, [](const auto& arg) -> std::string_view { return arg.first; });
    if (found == event.args.end()) continue;
    // The argument "request" may as well be the request's own text.
    const std::optional<std::string>& text = found->second.text;
    if (key == "trace_id" && text && text->find_first_not_of("0-") == text->npos)
      continue;  // W3C's "no trace".
    const bool is_id = !text || (key == "request" ? text->find_first_of("0123456789") != text->npos &&
                                                        text->find_first_of(" /") == text->npos
                                                  : !text->empty());
    if (is_id) return request_id_of(found->second);
  }
  return event.id ? request_id_of(*event.id) : 0;
}

std::uint64_t nanoseconds_in(long double microseconds) {
  if (microseconds < 0 || microseconds > 9e15L)
    fail(ErrorCode::format, "its time is negative, or too large to be in microseconds");
  return static_cast<std::uint64_t>(std::llround(microseconds * 1000));
}

/// Makes spans of whole events, and of the pairs that begin and end one.
class SpanMaker {
 public:
  explicit SpanMaker(Evlist& evlist) : evlist_(evlist) {}

  void take(TraceEvent& event) {
    nr_async_ += event.phase == "b" || event.phase == "S" ? 1 : 0;
    if (event.phase != "X" && event.phase != "B" && event.phase != "E") return;
    if (!event.start) fail(ErrorCode::format, "it has no number \"ts\"");
    const std::int32_t tid = thread_of(event);
    if (event.phase == "B") return open_[tid].push_back(std::move(event));
    // Chrome gives no duration to an event that had not ended.
    if (event.phase == "X" && event.duration) return add(event, tid, *event.start + *event.duration);
    std::vector<TraceEvent>& open = open_[tid];
    if (event.phase == "X" || open.empty()) return static_cast<void>(++nr_halves_);
    TraceEvent& first = open.back();
    if (event.args.size() + first.args.size() > kMaxLabels)
      fail(ErrorCode::limit, "it has more than 1,024 arguments");
    for (auto& arg : event.args) {
      std::erase_if(first.args, [&](const auto& earlier) { return earlier.first == arg.first; });
      first.args.push_back(std::move(arg));
    }
    add(first, tid, *event.start);
    open.pop_back();
  }

  void finish(const std::string& source) {
    for (const auto& [tid, open] : open_) nr_halves_ += open.size();
    if (nr_spans_ == 0)
      fail(ErrorCode::format,
           R"(it has no spans; they are events whose "ph" is "X", or pairs of "B" and "E")");
    if (nr_halves_ != 0)
      evlist_.add_warning(source + ": " + std::to_string(nr_halves_) +
                          " spans lack their start or their end, and are left out");
    if (nr_async_ != 0)
      evlist_.add_warning(source + ": " + std::to_string(nr_async_) +
                          " asynchronous events are of no one thread, and are left out");
  }

 private:
  static std::int32_t thread_of(const TraceEvent& event) {
    const std::optional<Scalar>& given = event.tid ? event.tid : event.pid;
    const std::int64_t tid = given ? whole_number_of(*given).value_or(-1) : -1;
    if (tid < 0 || tid > INT32_MAX)
      fail(ErrorCode::format, "its \"tid\" is not the id of a thread, as gettid() returns it");
    return static_cast<std::int32_t>(tid);
  }

  void add(const TraceEvent& event, std::int32_t tid, long double end) {
    labels_.clear();
    for (const auto& [key, value] : event.args) labels_.push_back({key, value.text, value.number});
    const Span span{event.name,          nanoseconds_in(event.start.value_or(0)),
                    nanoseconds_in(end), tid,
                    request_of(event),   labels_};
    if (span.end < span.start) fail(ErrorCode::format, "it ends before it starts");
    check(evlist_.add_spans({&span, 1}));
    ++nr_spans_;
  }

  Evlist& evlist_;
  std::map<std::int32_t, std::vector<TraceEvent>> open_;
  std::vector<Label> labels_;
  std::size_t nr_spans_ = 0, nr_halves_ = 0, nr_async_ = 0;
};

/// Takes the parser's events, so that no tree of the document is built.
class TraceParser {
 public:
  using Json = nlohmann::json;

  TraceParser(SpanMaker& spans, std::string_view text) : spans_(spans), text_(text) {}

  static bool null() { return true; }
  static bool binary(Json::binary_t& /*value*/) { return true; }
  bool boolean(bool value) { return scalar({value ? "true" : "false"}); }
  bool number_integer(std::int64_t value) {
    return scalar({std::nullopt, value}, static_cast<long double>(value));
  }
  bool number_unsigned(std::uint64_t value) {
    return value <= INT64_MAX ? number_integer(static_cast<std::int64_t>(value))
                              : scalar({std::to_string(value)}, static_cast<long double>(value));
  }
  bool number_float(double value, const std::string& text) { return scalar({text}, value); }
  bool string(std::string& text) {
    const std::optional<double> number = is_time() ? real_in(text) : std::nullopt;
    return number && std::isfinite(*number) ? scalar({}, *number) : scalar({text});
  }
  bool key(std::string& text) { return key_ = text, true; }

  bool start_object(std::size_t /*size*/) {
    const Place outer = places_.back();
    if (outer == Place::events) event_ = {};
    return enter(outer == Place::outside                   ? Place::top
                 : outer == Place::events                  ? Place::event
                 : outer == Place::event && key_ == "args" ? Place::args
                                                           : Place::other);
  }
  bool start_array(std::size_t /*size*/) {
    const Place outer = places_.back();
    return enter(outer == Place::outside || (outer == Place::top && key_ == "traceEvents") ? Place::events
                                                                                           : Place::other);
  }
  bool end_array() { return places_.pop_back(), true; }
  bool end_object() {
    try {
      if (places_.back() == Place::event) ++nr_events_, spans_.take(event_);
    } catch (const ReadError& error) {
      throw located("event " + std::to_string(nr_events_), error);
    }
    return end_array();
  }

  // A tracer that appends leaves a comma after the last event, and perhaps no bracket.
  bool parse_error(std::size_t position, const std::string& /*token*/, const Json::exception& error) {
    const std::size_t last = text_.find_last_not_of(", \t\r\n]}");
    if (places_.back() != Place::events || (last != text_.npos && position <= last + 1))
      fail_as_bad_json(position, error);
    if (position > text_.size() && last != text_.npos && text_.find('}', last) == text_.npos &&
        text_[last] != '[')
      fail_as_bad_json(position, error);
    return false;
  }

 private:
  enum class Place : std::uint8_t { outside, top, events, event, args, other };

  bool is_time() const { return places_.back() == Place::event && (key_ == "ts" || key_ == "dur"); }

  bool enter(Place place) {
    if (places_.size() > kDeepestJson) fail_as_too_deep();
    places_.push_back(place);
    return true;
  }

  bool scalar(Scalar value, std::optional<long double> number = std::nullopt) {
    if (places_.back() == Place::args) {
      if (event_.args.size() <= kMaxLabels) event_.args.emplace_back(key_, std::move(value));
    } else if (is_time()) {
      (key_ == "ts" ? event_.start : event_.duration) = number;
    } else if (places_.back() == Place::event && (key_ == "ph" || key_ == "name")) {
      (key_ == "ph" ? event_.phase : event_.name) = value.text.value_or(std::to_string(value.number));
    } else if (places_.back() == Place::event && (key_ == "pid" || key_ == "tid" || key_ == "id")) {
      (key_ == "pid" ? event_.pid : key_ == "tid" ? event_.tid : event_.id) = std::move(value);
    }
    return true;
  }

  SpanMaker& spans_;
  std::string_view text_;
  std::vector<Place> places_ = {Place::outside};
  std::string key_;
  TraceEvent event_;
  std::size_t nr_events_ = 0;
};

}  // namespace

void read_trace_events(Evlist& evlist, std::string_view text, const std::string& source) {
  SpanMaker spans(evlist);
  TraceParser parser(spans, text);
  nlohmann::json::sax_parse(text.begin(), text.end(), &parser);
  spans.finish(source);
}

}  // namespace PERFHIST_NAMESPACE::read
