#include "write/page/hot_blocks.hpp"

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "analysis/base/diff_of.hpp"
#include "write/model/blocks.hpp"
#include "write/text/blocks_text.hpp"

namespace PERFHIST_NAMESPACE::write {
namespace {

/// A scope lists its share of `kMaxBlocks`, so that many scopes make the page little larger, but at least
/// enough to fill a table.
constexpr double kMaxBlocks = 5000, kMinBlocks = 100;

double percent_on(const DiffOf<BlockHists>& diff, std::uint32_t entry, std::uint32_t side) {
  const std::uint32_t own = diff.value(entry, side).index;
  return own != kNone ? percent_of(diff.side(side)[own].cycles, totals_of(diff.side(side)).base) : 0;
}

void write_block(Json& json, const DiffOf<BlockHists>& diff, std::uint32_t entry, FunctionIds& ids) {
  const auto [blocks, index] = diff.source(entry);
  const Frame& end = blocks[index].end;
  std::string range;
  append_block_range(range, blocks[index]);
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

    json.begin_object();
    json.key("percent").real(percent_on(diff, entry, side));
    json.key("average").real(diff.side(side)[own].exact_average_cycles());
    json.end_object();
  }
  json.end_array();
  json.end_object();
}

}  // namespace

void write_hot_blocks(Json& json, const PageEvent& event, const Scope& scope, FunctionIds& ids) {
  // The time log, which the labels of spans come from too, has no branches.
  if (event.view().has_window() || scope.kind == Scope::Kind::kLabel) return;
  if (!event.keeps(dimension::blocks) || !std::ranges::all_of(event.events(), &Evsel::has_cycles)) return;
  const ViewOptions view = event.view_of(scope);
  std::vector<BlockHists> sides;
  for (Evsel* side : event.events()) sides.push_back(must(create_block_hists(*side, view)));
  const DiffOf<BlockHists> diff(std::move(sides));
  const std::uint32_t last = diff.nr_sides() - 1;
  std::vector<std::pair<double, std::uint32_t>> ranked;
  for (std::uint32_t entry = 0; entry < diff.size(); ++entry)
    ranked.emplace_back(-std::max(percent_on(diff, entry, 0), percent_on(diff, entry, last)), entry);
  std::ranges::sort(ranked);
  const std::size_t nr_written =
      std::min(ranked.size(), static_cast<std::size_t>(std::max(kMinBlocks, scope.share * kMaxBlocks)));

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
