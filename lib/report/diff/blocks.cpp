#include <fmt/core.h>

#include <cmath>

#include "report/base/numbers.hpp"
#include "report/diff/subjects.hpp"
#include "report/json/blocks_json.hpp"
#include "report/text/blocks_text.hpp"
#include "report/text/table.hpp"

namespace PERFHIST_NAMESPACE::report {
namespace {

using BlockDiff = Diff<BlockHists>;

/// Whether the difference of the whole averages misleads: it is off by half a cycle, or it is 0 for a change
/// of 1%.
bool hides_change(const ph_diff_value& after, double average_before) {
  return std::abs(after.exact_result - after.result) >= 0.5 ||
         (after.result == 0 && std::abs(after.exact_result) >= std::max(average_before / 100, 0.005));
}

/// The change in average cycles. For a block that only one side has, names that side and gives its average.
std::string change_text(const BlockDiff& diff, std::uint32_t entry, std::uint32_t side) {
  const ph_diff_value before = diff.value(entry, 0), after = diff.value(entry, side);
  if ((after.flags & PH_DIFF_VALUE_HAS_RESULT) != 0) {
    if (hides_change(after, diff.side(0).block(before.index).exact_average_cycles))
      return fmt::format("{:+.2f}", after.exact_result);
    return after.result == 0 ? "0" : fmt::format("{:+.0f}", after.result);
  }
  if (after.index != PH_NONE) return fmt::format("new:{}", diff.side(side).block(after.index).average_cycles);
  return before.index != PH_NONE ? fmt::format("old:{}", diff.side(0).block(before.index).average_cycles)
                                 : "";
}

/// Appends the block's range as `side` has it, or else as the first side with the block has it.
void append_range(std::string& text, const BlockDiff& diff, std::uint32_t entry, std::uint32_t side) {
  const std::uint32_t own = diff.value(entry, side).index;
  const auto [blocks, index] = diff.source(entry);
  own != PH_NONE ? append_block_range(text, diff.side(side), own) : append_block_range(text, blocks, index);
}

void print(const DiffJob& job, const BlockDiff& diff, std::span<const std::uint32_t> entries) {
  const ReportSettings& settings = job.settings;
  std::vector columns{
      figure_column(job.header("Baseline", 0), 8, [&](std::string& text, std::uint32_t entry) {
        text += fmt::format("{:.2f}%", 100 * diff.value(entry, 0).share);
      })};
  for (std::uint32_t side = 1; side < diff.nr_sides(); ++side) {
    columns.push_back(text_column(
        job.header("[Program Block Range]", side),
        [&diff, side](std::string& text, std::uint32_t entry) { append_range(text, diff, entry, side); }));
    columns.push_back(figure_column(
        job.header("Cycles Diff", side), 0,
        [&diff, side](std::string& text, std::uint32_t entry) { text += change_text(diff, entry, side); }));
  }
  const auto end_of = [&](std::uint32_t entry) {
    const auto [blocks, index] = diff.source(entry);
    return blocks.range(index).second;
  };
  columns.push_back(key_column({.header = "Shared Object"},
                               [&](std::uint32_t entry) { return ph_hist_key{.text = end_of(entry).dso}; }));
  columns.push_back(key_column({.header = "Symbol", .type = PH_KEY_SYMBOL}, [&](std::uint32_t entry) {
    const ph_frame end = end_of(entry);
    return ph_hist_key{.text = *end.function != '\0' ? end.function : "[unknown]", .mode = end.mode};
  }));
  const Table table(std::move(columns), entries, settings.separator);
  if (!settings.quiet) table.print_header(job.out);
  for (const std::uint32_t entry : entries) table.print_row(job.out, entry);
  job.out.line();
}

void write(Json& json, const BlockDiff& diff, std::span<const std::uint32_t> entries) {
  json.key("blocks").begin_array();
  for (const std::uint32_t entry : entries) {
    json.begin_object();
    json.key("baseline_percent").real(100 * diff.value(entry, 0).share);
    json.key("sides").begin_array();
    for (std::uint32_t side = 0; side < diff.nr_sides(); ++side) {
      const ph_diff_value value = diff.value(entry, side);
      if (value.index == PH_NONE) {
        json.null();
        continue;
      }
      json.begin_object();
      write_block_range(json, diff.side(side), value.index);
      const ph_block block = diff.side(side).block(value.index);
      json.key("count").integer(unscaled(block.count, diff.side(side).info().scale));
      json.key("average_cycles").integer(block.average_cycles);
      json.key("exact_average_cycles").real(block.exact_average_cycles);
      if ((value.flags & PH_DIFF_VALUE_HAS_RESULT) != 0) {
        json.key("cycles_diff").integer(static_cast<std::int64_t>(value.result));
        json.key("exact_cycles_diff").real(value.exact_result);
      }
      json.end_object();
    }
    json.end_array();
    json.end_object();
  }
  json.end_array();
}

}  // namespace

void diff_blocks(const DiffJob& job) {
  if (!job.all_have(PH_EVSEL_CYCLES)) job.require(PH_TABLE_BLOCKS);
  std::vector<BlockHists> sides;
  for (const Event& event : job.events)
    sides.emplace_back(event.evsel, job.settings.hists.view.opts(PH_BY_ADDRESS));
  const BlockDiff diff(std::move(sides), ph_block_hists__create_diff);

  std::vector<std::uint32_t> entries;
  for (std::uint32_t entry = 0; entry < diff.size(); ++entry) {
    double largest = 0;
    bool is_paired = false;
    for (std::uint32_t side = 0; side < diff.nr_sides(); ++side) {
      largest = std::max(largest, 100 * diff.value(entry, side).share);
      is_paired |= (diff.value(entry, side).flags & PH_DIFF_VALUE_HAS_RESULT) != 0;
    }
    if (largest >= job.settings.hists.percent_limit &&
        (is_paired || (job.settings.opts.flags & PH_DIFF_FLAG_BASELINE_ONLY) == 0))
      entries.push_back(entry);
  }
  job.describe(diff);
  job.json != nullptr ? write(*job.json, diff, entries) : print(job, diff, entries);
}

}  // namespace PERFHIST_NAMESPACE::report
