#include "report/text/diff_table.hpp"

#include <fmt/core.h>

#include <array>

#include "report/model/comparison.hpp"
#include "report/text/namesakes.hpp"

namespace PERFHIST_NAMESPACE::report {
namespace {

std::vector<Hists> create_sides(const HistsView& view, std::span<const Profile> profiles,
                                const EventSet& events) {
  std::vector<Hists> sides;
  for (std::size_t side = 0; side < events.size(); ++side) {
    if ((view.children() || view.callchains()) && (events[side].info.flags & PH_EVSEL_CALLCHAINS) == 0) {
      throw Failure(
          PH_ERR_NOT_KEPT,
          profiles[side].name + " has no callchains for -g or --children; record with `perf record -g`");
    }
    sides.push_back(view.create_hists(events[side].evsel));
  }
  return sides;
}

}  // namespace

std::string unpaired_text(const ph_diff_side& unpaired) {
  return fmt::format("no partner for {:.2f}% of it and {:.2f}% of the baseline", 100 * unpaired.only_here,
                     100 * unpaired.only_in_baseline);
}

DiffTable::DiffTable(const ReportSettings& settings, std::span<const Profile> profiles,
                     const EventSet& events)
    : settings_(settings),
      view_(settings.hists, PH_EVSEL_CALLCHAINS | (recorded_by(events) & PH_EVSEL_UNWOUND)),
      diff_(create_sides(view_, profiles, events), ph_hists__create_diff, &settings.opts),
      entries_(view_.shown_entries(diff_, diff_.size(),
                                   [&](std::uint32_t entry) { return 100 * diff_.largest_share(entry); })) {}

std::int64_t DiffTable::whole(std::int64_t period, std::uint32_t side) const {
  return unscaled(period, diff_.side(side).info().scale);
}

std::string DiffTable::result(const ph_diff_value& value) const {
  if (!has_result(value)) return value.index != PH_NONE ? "N/A" : "";
  if (is_delta()) return fmt::format("{:+.2f}%", 100 * value.result);
  return fmt::format("{:.{}f}", value.result, settings_.opts.compute == PH_DIFF_RATIO ? 6 : 0);
}

std::string DiffTable::formula(std::uint32_t entry, std::uint32_t side) const {
  const std::int64_t before = whole(diff_.value(entry, 0).period, 0),
                     after = whole(diff_.value(entry, side).period, side);
  if (settings_.opts.compute == PH_DIFF_RATIO) return fmt::format("{} / {}", after, before);
  if (!is_delta())
    return fmt::format("({} * {}) - ({} * {})", after, settings_.opts.weight, before,
                       settings_.opts.baseline_weight);
  return fmt::format("({} * 100 / {}) - ({} * 100 / {})", after, whole(diff_.side(side).info().base, side),
                     before, whole(diff_.side(0).info().base, 0));
}

TableColumn DiffTable::period_column(const char* name, std::uint32_t side) const {
  return figure_column(header(name, side), 14, [this, side](std::string& text, std::uint32_t entry) {
    append_integer(text, whole(diff_.value(entry, side).period, side));
  });
}

std::vector<TableColumn> DiffTable::columns() const {
  constexpr std::array kHeaders = {"Delta Abs", "Delta", "Ratio", "Weighted diff"};
  std::vector columns{figure_column(header("Baseline", 0), 8, [this](std::string& text, std::uint32_t entry) {
    const ph_diff_value value = diff_.value(entry, 0);
    if (value.index != PH_NONE) append_percent(text, value.period, diff_.side(0).info().base);
  })};
  if (settings_.periods) columns.push_back(period_column("Base period", 0));
  for (std::uint32_t side = 1; side < diff_.nr_sides(); ++side) {
    columns.push_back(figure_column(
        header(kHeaders.at(settings_.opts.compute), side), is_delta() ? 8 : 14,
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
    const ph_sort_key described = diff_.side(0).sort_key(column.key);
    columns.push_back(key_column(
        described,
        ShownKey(
            described, diff_.size(), [this](std::uint32_t entry) { return diff_.entry(entry).level; },
            [this, key = column.key](std::uint32_t entry) {
              const auto [hists, index] = diff_.source(entry);
              return shown_key(hists, index, key, true);
            })));
  }
  return columns;
}

}  // namespace PERFHIST_NAMESPACE::report
