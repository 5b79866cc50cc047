#include "write/page/hot_blocks.hpp"

#include "write/base/number_text.hpp"
#include "write/text/blocks_text.hpp"

namespace PERFHIST_NAMESPACE::write {
namespace {

constexpr double kMostBlocks = 5000, kLeastBlocks = 100;

void write_block(Json& json, const DiffOf<BlockHists>& diff, std::uint32_t entry, FunctionIds& ids) {
  const auto [blocks, index] = diff.source(entry);
  const Frame end = blocks.range(index).second;
  std::string range;
  append_block_range(range, blocks, index);
  json.begin_object();
  json.key("range").string(range);
  json.key("id").integer(ids.of(end.function, end.dso));
  json.key("sides").begin_array();
  for (std::uint32_t side = 0; side < diff.nr_sides(); ++side) {
    const std::uint32_t own = diff.value(entry, side).index;
    if (own == kNone) {
      json.null();
      continue;
    }
    const Block block = diff.side(side).block(own);
    json.begin_object();
    json.key("percent").real(percent_of(block.cycles, diff.side(side).info().cycles));
    json.key("average").real(block.exact_average_cycles);
    json.end_object();
  }
  json.end_array();
  json.end_object();
}

double percent_on(const DiffOf<BlockHists>& diff, std::uint32_t entry, std::uint32_t side) {
  const std::uint32_t own = diff.value(entry, side).index;
  return own != kNone ? percent_of(diff.side(side).block(own).cycles, diff.side(side).info().cycles) : 0;
}

}  // namespace

void write_hot_blocks(Json& json, const PageEvent& event, const Scope& scope, FunctionIds& ids) {
  if (event.page().view.filters.has_window()) return;  // The time log has no branches.
  std::vector<Filter> filters;
  const ViewOptions view = event.view_of(scope, filters);
  std::vector<BlockHists> sides;
  for (Evsel* side : event.events()) {
    if (!side->has_cycles() || (event.page().kept & dimension::blocks) == 0) return;
    sides.emplace_back(side.evsel, view);
  }
  const DiffOf<BlockHists> diff(std::move(sides), ph_block_hists__create_diff);
  const std::uint32_t last = diff.nr_sides() - 1;
  std::vector<std::pair<double, std::uint32_t>> ranked;
  for (std::uint32_t entry = 0; entry < diff.size(); ++entry)
    ranked.emplace_back(-std::max(percent_on(diff, entry, 0), percent_on(diff, entry, last)), entry);
  std::ranges::sort(ranked);
  const std::size_t nr_written =
      std::min(ranked.size(), static_cast<std::size_t>(std::max(kLeastBlocks, scope.share * kMostBlocks)));

  json.key("blocks").begin_array();
  for (const auto& [rank, entry] : std::span(ranked).first(nr_written)) write_block(json, diff, entry, ids);
  json.end_array();
  double rest = 0;
  for (const auto& [rank, entry] : std::span(ranked).subspan(nr_written))
    rest += percent_on(diff, entry, last);
  json.key("otherBlocks").begin_object();
  json.key("count").integer(static_cast<std::int64_t>(ranked.size() - nr_written));
  json.key("percent").real(rest);
  json.end_object();
}

}  // namespace PERFHIST_NAMESPACE::write
