#pragma once
// What the model and the library are given, and what both answer, as plain values.
#include <perfhist/perfhist.h>

#include <cstdint>
#include <map>
#include <optional>
#include <ostream>
#include <string>
#include <vector>

namespace model {

constexpr std::uint64_t kUserMarker = -512ULL;

struct Frame {
  std::string function;  ///< Empty if unresolved.
  std::string dso;       ///< Empty if unknown.
  std::uint64_t address = 0;
  auto operator<=>(const Frame&) const = default;
};
using Frames = std::vector<Frame>;

struct Context {
  std::string comm;
  std::int32_t pid = 0, tid = 0, cpu = 0;
  std::uint32_t mode = PH_MODE_USER;
  std::map<std::string, std::string> text_labels;
  std::map<std::string, std::int64_t> number_labels;
  auto operator<=>(const Context&) const = default;
};

/// Has `frames`, `addresses` or neither, leaf first.
struct Sample {
  Context context;
  Frames frames;
  std::vector<std::uint64_t> addresses;
  std::uint64_t time = 0;
  std::int64_t count = 1, period = 1;
  bool is_stub = false;  ///< Only the model's decay makes these.
};

struct Mapping {
  std::int32_t pid = 0;
  std::uint64_t start = 0, end = 0, file_offset = 0;
  std::string path;
};

/// One event. All mappings are added before the samples.
struct Profile {
  std::vector<Mapping> mappings;
  std::vector<Sample> samples;
  std::uint64_t time_quantum = 100;
  bool drops_cpu_and_labels = false;
  bool keeps_time = true;
  std::uint64_t max_bytes = 0;  ///< The naive model has no cap.
};

struct Filter {
  std::uint32_t kind = 0;
  std::optional<std::string> text;
  std::string key;
  std::int64_t min = 0, max = 0;
};

struct View {
  bool hide_unresolved = false, exclude_other = false, by_address = false;
  std::uint32_t max_stack = 0;
  std::string parent = "^sys_|^do_page_fault";
  std::string ignore_callees;  ///< Empty for none.
  std::vector<Filter> filters;
  bool relative = false;
};

struct HistsOptions {
  std::vector<std::string> sort, order;
  bool children = false, callee = false;
  View view;
  std::vector<std::size_t> level_ends;  ///< For a hierarchy: how many keys there are down to each level.
};

struct TreeOptions {
  std::uint32_t mode = PH_CALLCHAIN_GRAPH;
  std::int64_t threshold_permille = 0;
  std::uint32_t limit = 0;
};

struct Tally {
  std::int64_t count = 0, period = 0;
  bool operator==(const Tally&) const = default;
  void operator+=(const Tally& other) {
    count += other.count;
    period += other.period;
  }
};

/// Members are in the order in which ties are broken.
struct Key {
  bool unknown = false;
  std::int64_t number = 0;
  std::string text;
  std::uint64_t address = 0;
  auto operator<=>(const Key&) const = default;
};

struct Entry {
  std::vector<Key> keys;
  Tally self, children;
  std::int64_t sys = 0, us = 0, guest_sys = 0, guest_us = 0;
  std::uint32_t parent = PH_NONE, level = 0, nr_children = 0, nr_descendants = 0;
  bool operator==(const Entry&) const = default;
};

struct Totals {
  Tally all, visible;
  std::int64_t base = 0;
  bool operator==(const Totals&) const = default;
};

struct Node {
  Frames frames;
  Tally hit, children_hit;
  std::int64_t base = 0;
  std::uint32_t parent = PH_NONE, depth = 0, nr_children = 0;
  bool operator==(const Node&) const = default;
};

struct Stream {
  Frames frames;  ///< Leaf first.
  Tally tally;
  double share = 0;
  bool operator==(const Stream&) const = default;
};

struct Streams {
  Tally all;
  std::int64_t base = 0;
  std::uint64_t nr_paths = 0;
  std::vector<Stream> hottest;
};

// How values appear in a failure.

template <class T>
std::ostream& operator<<(std::ostream& out, const std::vector<T>& items) {
  for (const T& item : items) out << item << ';';
  return out;
}
inline std::ostream& operator<<(std::ostream& out, const Frame& frame) {
  return out << frame.function << '@' << frame.dso << '+' << frame.address;
}
inline std::ostream& operator<<(std::ostream& out, const Tally& tally) {
  return out << tally.period << " in " << tally.count;
}
inline std::ostream& operator<<(std::ostream& out, const Key& key) {
  return out << (key.unknown ? "?" : key.text) << '/' << key.number << '/' << key.address;
}
inline std::ostream& operator<<(std::ostream& out, const Entry& entry) {
  return out << entry.keys << " self " << entry.self << ", children " << entry.children << ", modes "
             << entry.sys << ' ' << entry.us << ' ' << entry.guest_sys << ' ' << entry.guest_us << ", level "
             << entry.level << ", parent " << entry.parent << ", below " << entry.nr_children << '/'
             << entry.nr_descendants << '\n';
}
inline std::ostream& operator<<(std::ostream& out, const Totals& totals) {
  return out << totals.all << ", visible " << totals.visible << ", base " << totals.base;
}
inline std::ostream& operator<<(std::ostream& out, const Node& node) {
  return out << "depth " << node.depth << ' ' << node.frames << " hit " << node.hit << ", further "
             << node.children_hit << ", base " << node.base << ", parent " << node.parent << ", children "
             << node.nr_children << '\n';
}
inline std::ostream& operator<<(std::ostream& out, const Stream& stream) {
  return out << stream.frames << ' ' << stream.tally << ", share " << stream.share << '\n';
}
inline std::ostream& operator<<(std::ostream& out, const Filter& filter) {
  return out << filter.kind << ':' << filter.key << '=' << filter.text.value_or("") << '/' << filter.min
             << ".." << filter.max;
}
inline std::ostream& operator<<(std::ostream& out, const View& view) {
  return out << "hide_unresolved " << view.hide_unresolved << ", exclude_other " << view.exclude_other
             << ", by_address " << view.by_address << ", max_stack " << view.max_stack << ", parent "
             << view.parent << ", ignore_callees " << view.ignore_callees << ", filters " << view.filters
             << " relative " << view.relative;
}
inline std::ostream& operator<<(std::ostream& out, const HistsOptions& options) {
  return out << "sort " << options.sort << " levels " << options.level_ends << " order " << options.order
             << " children " << options.children << ", callee " << options.callee << ", " << options.view;
}
inline std::ostream& operator<<(std::ostream& out, const TreeOptions& options) {
  return out << "mode " << options.mode << ", threshold " << options.threshold_permille << "/1000, limit "
             << options.limit;
}

}  // namespace model
