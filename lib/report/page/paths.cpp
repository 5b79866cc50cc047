#include "report/base/numbers.hpp"
#include "report/page/scope.hpp"
#include "report/text/blocks_text.hpp"

namespace PERFHIST_NAMESPACE::report {
namespace {

constexpr std::uint32_t kStreamsOfASide = 20;
constexpr std::size_t kMostBlocks = 500, kLeastBlocks = 50;

void write_hot_streams(Json& json, const Scope& scope) {
  std::vector<EvlistStreams> owners;
  std::vector<EvselStreams> sides;
  for (std::size_t side = 0; side < scope.events.size(); ++side) {
    owners.emplace_back(*scope.page.sides[side].evlist, kStreamsOfASide, scope.view);
    sides.push_back(owners.back().entry(scope.events[side].index));
  }
  const Diff<EvselStreams> diff(std::move(sides), ph_evsel_streams__create_diff);
  for (const std::uint32_t entry : largest_entries(diff, SIZE_MAX)) {
    const auto [streams, index] = diff.source(entry);
    json.begin_object();
    json.key("samples").integer(unscaled(streams.stream(index).count, streams.info().scale));
    json.key("periods").begin_array();
    for (std::uint32_t side = 0; side < diff.nr_sides(); ++side) json.integer(diff.value(entry, side).period);
    json.end_array();
    json.key("path").begin_array();
    for (std::uint32_t depth = streams.stream(index).nr_frames; depth-- > 0;)
      json.integer(scope.ids.shown(scope.ids.of(streams.frame(index, depth))));
    json.end_array();
    json.end_object();
  }
}

void write_hot_blocks(Json& json, const Scope& scope) {
  std::vector<BlockHists> sides;
  for (const Event& event : scope.events) {
    if ((event.info.flags & PH_EVSEL_CYCLES) == 0 || (scope.page.kept & PH_DIM_BLOCKS) == 0) return;
    sides.emplace_back(event.evsel, scope.view);
  }
  const Diff<BlockHists> diff(std::move(sides), ph_block_hists__create_diff);
  std::vector<std::pair<std::int64_t, std::uint32_t>> ranked;
  for (std::uint32_t entry = 0; entry < diff.size(); ++entry) {
    const auto [blocks, index] = diff.source(entry);
    ranked.emplace_back(-blocks.block(index).cycles, entry);
  }
  std::ranges::sort(ranked);
  ranked.resize(std::min(ranked.size(), scope.room(kMostBlocks, kLeastBlocks)));
  for (const auto& [cycles, entry] : ranked) {
    const auto [blocks, index] = diff.source(entry);
    std::string range;
    append_block_range(range, blocks, index);
    json.begin_object();
    json.key("range").string(range);
    json.key("id").integer(scope.ids.shown(scope.ids.of(blocks.range(index).second)));
    json.key("sides").begin_array();
    for (std::uint32_t side = 0; side < diff.nr_sides(); ++side) {
      const std::uint32_t own = diff.value(entry, side).index;
      if (own == PH_NONE) {
        json.null();
        continue;
      }
      const ph_block block = diff.side(side).block(own);
      json.begin_object();
      json.key("percent").real(percent_of(block.cycles, diff.side(side).info().cycles));
      json.key("average").real(block.exact_average_cycles);
      json.end_object();
    }
    json.end_array();
    json.end_object();
  }
}

}  // namespace

void write_paths(Json& json, const Scope& scope) {
  json.key("streams").begin_array();
  if (scope.keeps_chains()) write_hot_streams(json, scope);
  json.end_array();
  json.key("blocks").begin_array();
  write_hot_blocks(json, scope);
  json.end_array();
}

}  // namespace PERFHIST_NAMESPACE::report
