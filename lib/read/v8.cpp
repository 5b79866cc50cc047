// V8's .cpuprofile, as node, Deno and Chrome write it: a tree of calls, and the node of each sample.
#include <algorithm>
#include <cmath>
#include <unordered_map>

#include "read/base/foreign_objects.hpp"
#include "read/base/lines.hpp"
#include "read/json/cpuprofile.hpp"

namespace PERFHIST_NAMESPACE::read {
namespace {

bool is_cpu_profile(std::string_view head) {
  const auto take = [&](char wanted) {
    head.remove_prefix(std::min(head.find_first_not_of(" \t\r\n"), head.size()));
    return head.starts_with(wanted) && (head.remove_prefix(1), true);
  };
  head = head_as_text(head);
  if (!take('{') || !take('"')) return false;
  return std::ranges::any_of(std::array{"callFrame\"", "nodes\"", "timeDeltas\"", "startTime\"", "samples\""},
                             [&](const char* key) { return head.find(key) != head.npos; });
}

std::int64_t nanoseconds_of(double microseconds) {
  if (!(std::abs(microseconds) < 9e15))
    fail(ErrorCode::format, "damaged: a time does not fit in 63 bits of nanoseconds");
  return static_cast<std::int64_t>(microseconds) * 1000 + std::llround(std::fmod(microseconds, 1) * 1000);
}

class V8Reader {
 public:
  V8Reader(const CpuProfile& profile, Destination& destination)
      : profile_(profile),
        destination_(destination),
        evsel_(destination.evsel("cpu", "nanoseconds")),
        nodes_(profile.nodes.size()) {
    if (profile.nodes.empty()) fail(ErrorCode::format, "it is JSON, but has no nodes as a .cpuprofile has");
    Destination::add_traits(evsel_, {.has_callchains = true, .is_default = true});
    for (std::uint32_t index = 0; index < nodes_.size(); ++index) {
      if (!indices_.emplace(profile.nodes[index].id, index).second)
        fail(ErrorCode::format, "damaged: two nodes have the id " + std::to_string(profile.nodes[index].id));
    }
    const DsoId dso = destination.intern_dso(named_object("[v8js]"));
    for (std::uint32_t index = 0; index < nodes_.size(); ++index) {
      const CpuProfile::Node& node = profile.nodes[index];
      nodes_[index].frame = frame_of(node, dso);
      nodes_[index].is_idle = node.function == "(idle)" && node.url.empty();
      if (nodes_[index].is_idle && idle_ == nullptr) idle_ = &destination.evsel("idle", "nanoseconds");
      if (node.parent) nodes_[index].parent = index_of(*node.parent);
      for (const std::int64_t child : node.children) nodes_[index_of(child)].parent = index;
    }
  }

  /// A sample stands for the time since the one before. V8 writes some out of their order.
  void add_samples() {
    if (profile_.samples.size() != profile_.deltas.size()) {
      fail(ErrorCode::format, "damaged: it has " + std::to_string(profile_.samples.size()) + " samples and " +
                                  std::to_string(profile_.deltas.size()) + " times");
    }
    std::vector<std::pair<std::int64_t, std::size_t>> timed;  // With each sample's place in the file.
    timed.reserve(profile_.samples.size());
    for (double time = profile_.start; const double delta : profile_.deltas)
      timed.emplace_back(std::max<std::int64_t>(nanoseconds_of(time += delta), 0), timed.size());
    if (!std::ranges::is_sorted(timed)) std::ranges::sort(timed);
    destination_.set_time_span(static_cast<std::uint64_t>(timed.front().first),
                               static_cast<std::uint64_t>(timed.back().first));
    std::int64_t before = std::clamp<std::int64_t>(nanoseconds_of(profile_.start), 0, timed.front().first);
    for (std::size_t at = 0; const auto& [time, place] : timed) {
      if (at++ % 4096 == 0) destination_.report_progress(at - 1, timed.size());
      add(index_of(profile_.samples[place]), {1, time - std::exchange(before, time)},
          static_cast<std::uint64_t>(time));
    }
  }

  /// With no samples, each hit stands for an even part of the profile's time.
  void add_hits() {
    destination_.refuse_time_ranges();
    double nr_hits = 0;
    for (const CpuProfile::Node& node : profile_.nodes)
      nr_hits += static_cast<double>(std::max<std::int64_t>(node.hits, 0));
    for (std::uint32_t index = 0; index < nodes_.size(); ++index) {
      if (const std::int64_t hits = profile_.nodes[index].hits; hits > 0)
        add(index,
            {hits, nanoseconds_of(std::max(profile_.end - profile_.start, 0.0) * static_cast<double>(hits) /
                                  nr_hits)},
            0);
    }
  }

 private:
  struct Node {
    LocationId frame = kNoId;  // The root has none.
    std::uint32_t parent = kNone;
    bool is_idle = false;
  };

  std::uint32_t index_of(std::int64_t id) const {
    const auto found = indices_.find(id);
    if (found == indices_.end()) fail(ErrorCode::format, "damaged: there is no node " + std::to_string(id));
    return found->second;
  }

  /// A node has only the line at which its function starts. That and the column tell apart functions of one
  /// name.
  LocationId frame_of(const CpuProfile::Node& node, DsoId dso) {
    if (node.function == "(root)") return kNoId;
    const auto from_1 = [](std::int64_t number) {
      return static_cast<std::uint32_t>(std::clamp<std::int64_t>(number, -1, INT32_MAX) + 1);
    };
    std::string_view file = node.url;
    if (file.starts_with("file:///")) file.remove_prefix(std::size("file://") - 1);
    const std::uint32_t line = from_1(node.line);
    const std::uint64_t start = std::uint64_t{line} << 32 | from_1(node.column);
    const std::string name =
        !node.function.empty() ? node.function
        : file.empty()         ? "(anonymous)"
                       : "(anonymous " + std::string(base_name(file)) + ":" + std::to_string(line) + ")";
    return destination_.intern_frame({.function = name, .file = file, .address = start}, dso, start, true,
                                     line);
  }

  void add(std::uint32_t index, const Weight& weight, std::uint64_t time) {
    Evsel& evsel = nodes_[index].is_idle ? *idle_ : evsel_;
    chain_.clear();
    for (std::size_t depth = 0; index != kNone; index = nodes_[index].parent) {
      if (++depth > nodes_.size()) fail(ErrorCode::format, "damaged: a node is its own caller");
      if (depth > kMaxStackDepth + 1) check(stack_too_deep(depth - 1));
      nodes_[index].frame != kNoId ? chain_.push_back(nodes_[index].frame) : destination_.expand(1);
    }
    destination_.add(evsel, {.weight = weight,
                             .time = time,
                             .context = {kUnknownName, -1, -1, -1},
                             .internal = {.chain = chain_}});
  }

  const CpuProfile& profile_;
  Destination& destination_;
  Evsel& evsel_;
  Evsel* idle_ = nullptr;  // Waiting for the event loop is no CPU time.
  std::vector<Node> nodes_;
  std::unordered_map<std::int64_t, std::uint32_t> indices_;
  std::vector<LocationId> chain_;
};

void read_cpu_profile(Input& input, Destination& destination) {
  if (destination.options().header_only) return;
  destination.limit_expansion(input.whole().size());
  const CpuProfile profile =
      parse_cpu_profile(input.whole(), std::max(std::uint64_t{16} << 20, 16 * destination.original_size()));
  V8Reader reader(profile, destination);
  destination.in_batches(
      [&] { profile.samples.empty() && profile.deltas.empty() ? reader.add_hits() : reader.add_samples(); });
}

}  // namespace

const Format kCpuProfile = {"V8's .cpuprofile", is_cpu_profile, read_cpu_profile};

}  // namespace PERFHIST_NAMESPACE::read
