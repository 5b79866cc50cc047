#include "read/json/cpuprofile.hpp"

#include <algorithm>

#include "read/json/json_errors.hpp"

namespace PERFHIST_NAMESPACE::read {
namespace {

/// Takes the parser's events, so that no tree of the document is built.
class CpuProfileEvents {
 public:
  using Json = nlohmann::json;

  CpuProfileEvents(CpuProfile& profile, std::uint64_t most_items)
      : profile_(profile), items_left_(most_items) {}

  static bool null() { return true; }
  static bool boolean(bool /*value*/) { return true; }
  static bool binary(Json::binary_t& /*value*/) { return true; }
  bool number_integer(std::int64_t value) { return number(static_cast<double>(value)); }
  bool number_unsigned(std::uint64_t value) { return number(static_cast<double>(value)); }
  bool number_float(double value, const std::string& /*text*/) { return number(value); }

  bool string(std::string& text) {
    if (places_.back() == Place::samples || places_.back() == Place::deltas)
      fail(ErrorCode::format, "damaged: a sample or its time is no number");
    if (places_.back() != Place::call_frame) return true;
    if (key_ == "functionName") node().function = text;
    if (key_ == "url") node().url = text;
    return true;
  }

  bool key(std::string& text) {
    key_ = text;
    if (places_.back() == Place::top && text == "head")
      fail(ErrorCode::unsupported,
           "it is a heap profile of V8, or a CPU profile from before 2017, which is not read");
    if (places_.back() == Place::top && text == "traceEvents")
      fail(ErrorCode::unsupported,
           "it is a trace of Chrome, which has no samples that we read; give it as spans, or save a "
           ".cpuprofile");
    return true;
  }

  bool start_object(std::size_t /*size*/) {
    constexpr std::uint64_t kItemsLikeNode = 16;
    const Place outer = places_.back();
    if (outer == Place::nodes) use(kItemsLikeNode), profile_.nodes.emplace_back();
    return enter(outer == Place::outside                       ? Place::top
                 : outer == Place::nodes                       ? Place::node
                 : outer == Place::node && key_ == "callFrame" ? Place::call_frame
                                                               : Place::other);
  }

  bool start_array(std::size_t /*size*/) {
    if (places_.back() == Place::node && key_ == "children") return enter(Place::children);
    if (places_.back() != Place::top) return enter(Place::other);
    return enter(key_ == "nodes"        ? Place::nodes
                 : key_ == "samples"    ? Place::samples
                 : key_ == "timeDeltas" ? Place::deltas
                                        : Place::other);
  }

  bool end_object() { return places_.pop_back(), true; }
  bool end_array() { return end_object(); }

  static bool parse_error(std::size_t position, const std::string& /*token*/, const Json::exception& error) {
    fail_as_bad_json(position, error);
  }

 private:
  enum class Place : std::uint8_t { outside, top, nodes, node, call_frame, children, samples, deltas, other };

  CpuProfile::Node& node() { return profile_.nodes.back(); }

  void use(std::uint64_t nr_items) {
    if (nr_items > items_left_)
      fail(ErrorCode::limit, "it has more nodes and samples than the limit for its size");
    items_left_ -= nr_items;
  }

  bool enter(Place place) {
    if (places_.size() > kDeepestJson) fail_as_too_deep();
    places_.push_back(place);
    return true;
  }

  bool number(double value) {
    const auto whole = static_cast<std::int64_t>(std::clamp(value, -9e18, 9e18));
    switch (places_.back()) {
      case Place::samples: use(1), profile_.samples.push_back(whole); break;
      case Place::deltas: use(1), profile_.deltas.push_back(value); break;
      case Place::children: use(1), node().children.push_back(whole); break;
      case Place::top:
        if (key_ == "startTime") profile_.start = value;
        if (key_ == "endTime") profile_.end = value;
        break;
      case Place::node:
        if (key_ == "id") node().id = whole;
        if (key_ == "parent") node().parent = whole;
        if (key_ == "hitCount") node().hits = whole;
        break;
      case Place::call_frame:
        if (key_ == "lineNumber") node().line = whole;
        if (key_ == "columnNumber") node().column = whole;
        break;
      default: break;
    }
    return true;
  }

  CpuProfile& profile_;
  std::uint64_t items_left_;
  std::vector<Place> places_ = {Place::outside};
  std::string key_;
};

}  // namespace

CpuProfile parse_cpu_profile(std::string_view text, std::uint64_t most_items) {
  CpuProfile profile;
  CpuProfileEvents events(profile, most_items);
  nlohmann::json::sax_parse(text.begin(), text.end(), &events);
  return profile;
}

}  // namespace PERFHIST_NAMESPACE::read
