#include <array>

#include "numbers.hpp"
#include "page/scope.hpp"

namespace cli {
namespace {

constexpr std::size_t kMostFrames = 40'000, kLeastFrames = 500;
constexpr double kLeastPercent = 0.001;

/// A tree, cut down to a number of frames. Each node has only its own figures, which the page sums.
class Flame {
 public:
  Flame(const Scope& scope, const Diff<Hists>& whole) : scope_(scope), tree_(create_tree(whole)) {
    for (std::uint32_t index = 0, end = tree_.nr_nodes(); index < end; ++index)
      nodes_.push_back(tree_.node(index));
    const std::uint32_t last = whole.nr_sides() - 1;

    if (whole.value(0, last).index != PH_NONE) {
      root_.children_hit = whole.side(last).value(0).period;
      root_.children_count = whole.side(last).value(0).count;
    }
    if (last > 0) root_.baseline_total = whole.value(0, 0).period;
    find_cut();
  }

  void write(Json& json) const {
    std::vector<Open> path{open(root_)};
    for (std::uint32_t index = 0; index < nodes_.size(); ++index) {
      const ph_callchain_node& node = nodes_[index];
      if (node.depth >= path.size()) continue;  // Its parent was cut.
      while (path.size() > node.depth + 1) close(json, path);
      if (sizes_[index] <= cut_) continue;
      for (std::size_t figure = 0; figure < 3; ++figure) path.back().other[figure] -= total_of(node)[figure];
      std::vector<std::uint32_t> frames(node.nr_frames);
      for (std::uint32_t frame = 0; frame < node.nr_frames; ++frame)
        frames[frame] = scope_.ids.of(tree_.frame(index, frame));
      const Figures own{node.hit, node.count, baseline_hits_[index]};
      write_run(json, node.depth, frames, own);
      path.push_back(open(node));
      path.back().other[2] -= own[2];
    }
    while (!path.empty()) close(json, path);
  }

 private:
  using Figures = std::array<std::int64_t, 3>;  // The period, the count, and the period in the baseline.
  struct Open {
    Figures other;  // What went further than the node, less its children that are written.
  };

  static Figures total_of(const ph_callchain_node& node) {
    return {node.hit + node.children_hit, node.count + node.children_count, node.baseline_total};
  }
  static Open open(const ph_callchain_node& node) {
    return {{node.children_hit, node.children_count, node.baseline_total}};
  }

  // A tree of changes is pruned by change, which would lose what is large and the same.
  static Callchain create_tree(const Diff<Hists>& whole) {
    if (whole.nr_sides() > 1) return whole.callchain(0, 1, {.sz = sizeof(ph_callchain_opts)});
    return whole.side(0).callchain(0, {.sz = sizeof(ph_callchain_opts), .threshold = kLeastPercent});
  }

  void find_cut() {
    std::vector<std::pair<double, std::uint32_t>> by_size;
    for (const ph_callchain_node& node : nodes_) {
      sizes_.push_back(std::max(std::abs(percent_of(total_of(node)[0], node.base)),
                                std::abs(percent_of(node.baseline_total, node.baseline_base))));
      by_size.emplace_back(sizes_.back(), node.nr_frames);
      baseline_hits_.push_back(node.baseline_total);
      if (node.parent != PH_NONE) baseline_hits_[node.parent] -= node.baseline_total;
    }
    std::ranges::sort(by_size, std::greater());
    std::size_t nr_frames = 0;
    for (const auto& [size, frames] : by_size) {
      // The largest stay whatever their depth, so that there is always something to see.
      if ((nr_frames += frames) <= scope_.room(kMostFrames, kLeastFrames) || size >= 5) continue;
      cut_ = size;
      break;
    }
  }

  void close(Json& json, std::vector<Open>& path) const {
    const Figures other = path.back().other;
    path.pop_back();
    if (other != Figures{})
      write_run(json, static_cast<std::uint32_t>(path.size()), std::array{FunctionIds::kOther}, other);
  }

  void write_run(Json& json, std::uint32_t depth, std::span<const std::uint32_t> frames,
                 const Figures& own) const {
    json.integer(depth);
    json.integer(static_cast<std::int64_t>(frames.size()));
    for (const std::uint32_t id : frames) json.integer(scope_.ids.shown(id));
    for (const std::int64_t figure : std::span(own).first(scope_.events.size() + 1)) json.integer(figure);
  }

  const Scope& scope_;
  Callchain tree_;
  ph_callchain_node root_{};
  std::vector<ph_callchain_node> nodes_;
  std::vector<double> sizes_;
  std::vector<std::int64_t> baseline_hits_;
  double cut_ = -1;  // Nodes of this size and less are folded.
};

}  // namespace

void write_flames(Json& json, const Scope& scope) {
  for (const bool up : {false, true}) {
    const Diff<Hists> whole = scope.create_hists("", PH_HISTS_CALLCHAINS | (up ? PH_HISTS_CALLEE : 0));
    json.key(up ? "up" : "down").begin_array();
    if (whole.size() > 0) Flame(scope, whole).write(json);
    json.end_array();
  }
}

}  // namespace cli
