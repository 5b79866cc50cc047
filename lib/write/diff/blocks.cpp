#include <fmt/core.h>

#include <cmath>

#include "write/base/number_text.hpp"
#include "write/diff/subjects.hpp"
#include "write/json/blocks_json.hpp"
#include "write/text/blocks_text.hpp"
#include "write/text/table.hpp"

namespace PERFHIST_NAMESPACE::write {
namespace {

using BlockDiff = DiffOf<BlockHists>;

/// Whether the difference of the whole averages misleads: it is off by half a cycle, or it is 0 for a change
/// of 1%.
bool hides_change(double whole, double exact, double average_before) {
  return std::abs(exact - whole) >= 0.5 ||
         (whole == 0 && std::abs(exact) >= std::max(average_before / 100, 0.005));
}

/// The change in average cycles. For a block that only one side has, names that side and gives its average.
std::string change_text(const BlockDiff& diff, std::uint32_t entry, std::uint32_t side) {
  const DiffValue &before = diff.value(entry, 0), &after = diff.value(entry, side);
  if (after.result.has_value()) {
    if (hides_change(*after.result, *after.exact_result, diff.side(0)[before.index].exact_average_cycles()))
      return fmt::format("{:+.2f}", *after.exact_result);
    return *after.result == 0 ? "0" : fmt::format("{:+.0f}", *after.result);
  }
  if (after.is_present()) return fmt::format("new:{}", diff.side(side)[after.index].average_cycles());
  return before.is_present() ? fmt::format("old:{}", diff.side(0)[before.index].average_cycles()) : "";
}

/// Appends the block's range as `side` has it, or else as the first side with the block has it.
void append_range(std::string& text, const BlockDiff& diff, std::uint32_t entry, std::uint32_t side) {
  const std::uint32_t own = diff.value(entry, side).index;
  const auto [blocks, index] = diff.source(entry);
  append_block_range(text, own != kNone ? diff.side(side)[own] : blocks[index]);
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
    return blocks[index].end;
  };
  columns.push_back(key_column({.header = "Shared Object"},
                               [&](std::uint32_t entry) { return HistKey{.text = end_of(entry).dso}; }));
  columns.push_back(key_column({.header = "Symbol", .type = KeyType::symbol}, [&](std::uint32_t entry) {
    const Frame end = end_of(entry);
    return HistKey{.text = !end.function.empty() ? end.function : "[unknown]", .mode = end.mode};
  }));
  const TextTable table(std::move(columns), entries, settings.separator);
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
      const DiffValue& value = diff.value(entry, side);
      if (value.index == kNone) {
        json.null();
        continue;
      }
      json.begin_object();
      const Block& block = diff.side(side)[value.index];
      write_block_range(json, block);
      json.key("count").integer(unscaled(block.count, totals_of(diff.side(side)).scale));
      json.key("average_cycles").integer(block.average_cycles());
      json.key("exact_average_cycles").real(block.exact_average_cycles());
      if (value.result.has_value()) {
        json.key("cycles_diff").integer(static_cast<std::int64_t>(*value.result));
        json.key("exact_cycles_diff").real(*value.exact_result);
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
  job.require(Table::blocks);
  std::vector<BlockHists> sides;
  for (Evsel* event : job.events)
    sides.push_back(must(create_block_hists(*event, view_by(job.settings.view, FrameKey::address))));
  const BlockDiff diff(std::move(sides));

  std::vector<std::uint32_t> entries;
  for (std::uint32_t entry = 0; entry < diff.size(); ++entry) {
    double largest = 0;
    bool is_paired = false;
    for (std::uint32_t side = 0; side < diff.nr_sides(); ++side) {
      largest = std::max(largest, 100 * diff.value(entry, side).share);
      is_paired |= diff.value(entry, side).result.has_value();
    }
    if (largest >= job.settings.percent_limit && (is_paired || !job.settings.diff.baseline_only))
      entries.push_back(entry);
  }
  job.describe(diff);
  job.json != nullptr ? write(*job.json, diff, entries) : print(job, diff, entries);
}

}  // namespace PERFHIST_NAMESPACE::write
