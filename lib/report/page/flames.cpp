#include <array>

#include "report/base/numbers.hpp"
#include "report/page/scope.hpp"

namespace PERFHIST_NAMESPACE::report {
namespace {

constexpr std::size_t kMostFrames = 40'000, kLeastFrames = 500;
constexpr double kLeastPercent = 0.001;

struct Figures {
  std::int64_t period = 0, count = 0, baseline_period = 0;

  bool operator==(const Figures&) const = default;
  void operator-=(const Figures& other) {
    *this = {period - other.period, count - other.count, baseline_period - other.baseline_period};
  }
};

/// Where the runs of frames of one graph go.
struct Graph {
  Json& json;
  const Scope& scope;
  Rounder counts{scope.events.back().info.scale};
};

void write_run(Graph& graph, std::size_t depth, std::span<const std::uint32_t> frames, const Figures& own) {
  auto& [json, scope, counts] = graph;
  json.integer(static_cast<std::int64_t>(depth));
  json.integer(static_cast<std::int64_t>(frames.size()));
  for (const std::uint32_t id : frames) json.integer(scope.ids.shown(id));
  json.integer(own.period);
  json.integer(counts.next(own.count));
  if (scope.events.size() > 1) json.integer(own.baseline_period);
}

void write_other(Graph& graph, std::size_t depth, const Figures& other) {
  if (other != Figures{}) write_run(graph, depth, std::array{FunctionIds::kOther}, other);
}

Figures self_of(const Diff<Hists>& diff, std::uint32_t entry) {
  const auto value_on = [&](std::uint32_t side) {
    const std::uint32_t own = diff.value(entry, side).index;
    return own != PH_NONE ? diff.side(side).value(own) : ph_hist_value{};
  };
  const std::uint32_t last = diff.nr_sides() - 1;
  return {value_on(last).period, value_on(last).count, last > 0 ? value_on(0).period : 0};
}

/// With no callchains, the graph is one row.
void write_row(Graph& graph, const Diff<Hists>& functions, Figures rest) {
  const Scope& scope = graph.scope;
  for (const std::uint32_t entry : largest_entries(functions, scope.room(kMostFrames, kLeastFrames) / 4)) {
    const auto [hists, index] = functions.source(entry);
    write_run(graph, 0, std::array{scope.ids.of(hists.key(index, 1).text, hists.key(index, 0).text)},
              self_of(functions, entry));
    rest -= self_of(functions, entry);
  }
  write_other(graph, 0, rest);
}

/// A call tree, cut down to a limited number of frames. Each node holds only its self figures; the page's
/// script sums them.
class Flame {
 public:
  Flame(const Scope& scope, const Diff<Hists>& whole) : scope_(scope), tree_(create_tree(whole)) {
    for (std::uint32_t index = 0, end = tree_.nr_nodes(); index < end; ++index)
      nodes_.push_back(tree_.node(index));
    find_cut();
  }

  void write(Graph& graph, const Figures& total) const {
    // For the root and each open node: the amount in its children that is not yet written. What remains
    // becomes "[other]".
    std::vector<Figures> others{total};
    const auto close = [&] {
      write_other(graph, others.size() - 1, others.back());
      others.pop_back();
    };
    for (std::uint32_t index = 0; index < nodes_.size(); ++index) {
      const ph_callchain_node& node = nodes_[index];
      if (node.depth >= others.size()) continue;  // Its parent was cut.
      while (others.size() > node.depth + 1) close();
      if (sizes_[index] <= cut_) continue;
      std::vector<std::uint32_t> frames(node.nr_frames);
      for (std::uint32_t frame = 0; frame < node.nr_frames; ++frame)
        frames[frame] = scope_.ids.of(tree_.frame(index, frame));
      const Figures own{node.hit, node.hit_count, baseline_hits_[index]};
      write_run(graph, node.depth, frames, own);
      others.back() -= total_of(node);
      others.emplace_back(total_of(node)) -= own;
    }
    while (!others.empty()) close();
  }

 private:
  static Figures total_of(const ph_callchain_node& node) {
    return {node.hit + node.children_hit, node.hit_count + node.children_hit_count, node.baseline_total};
  }

  // A tree of changes gets no threshold: the library prunes by change, and would drop large nodes that did
  // not change.
  static Callchain create_tree(const Diff<Hists>& whole) {
    if (whole.nr_sides() > 1) return whole.callchain(0, 1, {.sz = sizeof(ph_callchain_opts)});
    return whole.side(0).callchain(0, {.sz = sizeof(ph_callchain_opts), .min_percent = kLeastPercent});
  }

  void find_cut() {
    std::vector<std::pair<double, std::uint32_t>> by_size;
    for (const ph_callchain_node& node : nodes_) {
      sizes_.push_back(std::max(std::abs(percent_of(total_of(node).period, node.base)),
                                std::abs(percent_of(node.baseline_total, node.baseline_base))));
      by_size.emplace_back(sizes_.back(), node.nr_frames);
      baseline_hits_.push_back(node.baseline_total);
      if (node.parent != PH_NONE) baseline_hits_[node.parent] -= node.baseline_total;
    }
    std::ranges::sort(by_size, std::greater());
    std::size_t nr_frames = 0;
    for (const auto& [size, frames] : by_size) {
      // Nodes of 5% or more are kept even over the limit, so that the graph is never empty.
      nr_frames += frames;
      if (nr_frames <= scope_.room(kMostFrames, kLeastFrames) || size >= 5) continue;
      cut_ = size;
      break;
    }
  }

  const Scope& scope_;
  Callchain tree_;

  std::vector<ph_callchain_node> nodes_;
  std::vector<double> sizes_;
  std::vector<std::int64_t> baseline_hits_;
  double cut_ = -1;  // Nodes of this size or smaller are merged into "[other]".
};

}  // namespace

void write_flames(Json& json, const Scope& scope, const Diff<Hists>& functions, const Diff<Hists>& down) {
  const bool has_chains = scope.keeps_chains() && (recorded_by(scope.events) & PH_EVSEL_CALLCHAINS) != 0;
  const auto write = [&](const char* name, const Diff<Hists>& whole) {
    Graph graph{json, scope};
    json.key(name).begin_array();
    if (whole.size() > 0)
      has_chains ? Flame(scope, whole).write(graph, self_of(whole, 0))
                 : write_row(graph, functions, self_of(whole, 0));
    json.end_array();
  };
  write("down", down);
  write("up", scope.create_hists("", PH_HISTS_CALLCHAINS | PH_HISTS_CALLEE));
}

}  // namespace PERFHIST_NAMESPACE::report
