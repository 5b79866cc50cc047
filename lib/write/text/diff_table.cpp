#include "write/text/diff_table.hpp"

#include <fmt/core.h>

#include <array>

#include "write/model/comparison.hpp"
#include "write/text/namesakes.hpp"

namespace PERFHIST_NAMESPACE::write {
namespace {

std::vector<Hists> create_sides(const HistsView& view, std::span<const ShownProfile> profiles,
                                const EventSet& events) {
  std::vector<Hists> sides;
  for (std::size_t side = 0; side < events.size(); ++side) {
    if ((view.children() || view.callchains()) && !events[side]->has_callchains()) {
      throw Failure(
          ErrorCode::not_kept,
          profiles[side].name + " has no callchains for -g or --children; record with `perf record -g`");
    }
    sides.push_back(view.create_hists(*events[side]));
  }
  return sides;
}

}  // namespace

std::string unpaired_text(const Unpaired& unpaired) {
  return fmt::format("no partner for {:.2f}% of it and {:.2f}% of the baseline", 100 * unpaired.only_here,
                     100 * unpaired.only_in_baseline);
}

DiffTable::DiffTable(const ReportSettings& settings, std::span<const ShownProfile> profiles,
                     const EventSet& events)
    : settings_(settings),
      unit_(events),
      view_(settings, {.has_callchains = true, .is_unwound = recorded_by(events).is_unwound}),
      diff_(create_sides(view_, profiles, events), settings.diff),
      entries_(view_.shown_entries(diff_,
                                   [&](std::uint32_t entry) { return 100 * diff_.largest_share(entry); })) {}

std::int64_t DiffTable::whole(std::int64_t period, std::uint32_t side) const {
  return unscaled(period * factor(side), diff_.side(side).totals().scale);
}

std::string DiffTable::result(const DiffValue& value) const {
  if (!value.result) return value.is_present() ? "N/A" : "";
  if (is_delta()) return fmt::format("{:+.2f}%", 100 * *value.result);
  return fmt::format("{:.{}f}", *value.result, settings_.diff.compute == DiffCompute::ratio ? 6 : 0);
}

std::string DiffTable::formula(std::uint32_t entry, std::uint32_t side) const {
  const std::int64_t before = whole(diff_.value(entry, 0).period, 0),
                     after = whole(diff_.value(entry, side).period, side);
  if (settings_.diff.compute == DiffCompute::ratio) return fmt::format("{} / {}", after, before);
  if (!is_delta())
    return fmt::format("({} * {}) - ({} * {})", after, settings_.diff.weight, before,
                       settings_.diff.baseline_weight);
  return fmt::format("({} * 100 / {}) - ({} * 100 / {})", after, whole(diff_.side(side).totals().base, side),
                     before, whole(diff_.side(0).totals().base, 0));
}

TableColumn DiffTable::period_column(const char* name, std::uint32_t side) const {
  return figure_column(header(name, side), 14, [this, side](std::string& text, std::uint32_t entry) {
    append_integer(text, whole(diff_.value(entry, side).period, side));
  });
}

std::vector<TableColumn> DiffTable::columns() const {
  constexpr std::array kHeaders = {"Delta Abs", "Delta", "Ratio", "Weighted diff"};
  std::vector columns{figure_column(header("Baseline", 0), 8, [this](std::string& text, std::uint32_t entry) {
    const DiffValue& value = diff_.value(entry, 0);
    if (value.is_present()) append_percent(text, value.period, diff_.side(0).totals().base);
  })};
  if (settings_.periods) columns.push_back(period_column("Base period", 0));
  for (std::uint32_t side = 1; side < diff_.nr_sides(); ++side) {
    columns.push_back(figure_column(
        header(kHeaders.at(static_cast<std::size_t>(settings_.diff.compute)), side), is_delta() ? 8 : 14,
        [this, side](std::string& text, std::uint32_t entry) { text += result(diff_.value(entry, side)); }));
    if (settings_.formula) {
      columns.push_back(figure_column(
          header("Formula", side), 70,
          [this, side](std::string& text, std::uint32_t entry) { text += formula(entry, side); }));
    }
    if (settings_.periods) columns.push_back(period_column("Period", side));
  }
  for (const Column& column : view_.fields().columns) {
    if (column.kind != Column::Kind::kKey) continue;
    const SortKey described = diff_.side(0).sort_key(column.key);
    columns.push_back(
        key_column(described, ShownKey(
                                  described, diff_.size(), settings_.callchain.names.get(),
                                  [this](std::uint32_t entry) { return diff_.place(entry).level; },
                                  [this, key = column.key](std::uint32_t entry) {
                                    const auto [hists, index] = diff_.source(entry);
                                    return shown_key(hists, index, key, true);
                                  })));
  }
  return columns;
}

}  // namespace PERFHIST_NAMESPACE::write
