#include <fmt/core.h>

#include "report/base/numbers.hpp"
#include "report/diff/subjects.hpp"
#include "report/json/hists_json.hpp"
#include "report/json/profile_json.hpp"
#include "report/model/comparison.hpp"
#include "report/text/callchain_text.hpp"
#include "report/text/table.hpp"

namespace PERFHIST_NAMESPACE::report {
namespace {

bool has_result(const ph_diff_value& value) { return (value.flags & PH_DIFF_VALUE_HAS_RESULT) != 0; }

class EntryDiff {
 public:
  EntryDiff(const DiffJob& job, const HistsView& view)
      : job_(job),
        settings_(job.settings),
        view_(view),
        diff_(create_sides(), ph_hists__create_diff, &settings_.opts) {
    entries_ = view.shown_entries(diff_, diff_.size(), [&](std::uint32_t entry) {
      double largest = 0;
      for (std::uint32_t side = 0; side < diff_.nr_sides(); ++side)
        largest = std::max(largest, std::abs(diff_.value(entry, side).share));
      return 100 * largest;
    });
    job.describe(diff_);
  }

  void print() const {
    Output& out = job_.out;
    const Table table(columns(), entries_, settings_.separator, diff_.side(0).info().nr_levels,
                      [&](std::uint32_t entry) { return diff_.entry(entry).level; });
    if (!settings_.quiet) table.print_header(out);
    CallchainPrinter printer(out, settings_.hists.callchain, settings_.separator, 1);
    for (const std::uint32_t entry : entries_) {
      table.print_row(out, entry);
      if (view_.callchains()) printer.print(changes(entry, std::max(1U, settings_.opts.order)), {}, nullptr);
    }
    out.line();
  }

  void write(Json& json) const {
    json.key("periods").begin_array();
    for (std::uint32_t side = 0; side < diff_.nr_sides(); ++side)
      json.integer(whole(diff_.side(side).info().period, side));
    json.end_array();
    json.key("entries").begin_array();
    for (const std::uint32_t entry : entries_) {
      const auto [hists, index] = diff_.source(entry);
      json.begin_object();
      if (settings_.hists.fields.hierarchy) write_place(json, diff_.entry(entry), entries_);
      write_keys(json, hists, index, true);
      json.key("sides").begin_array();
      for (std::uint32_t side = 0; side < diff_.nr_sides(); ++side) write_side(json, entry, side);
      json.end_array();
      json.end_object();
    }
    json.end_array();
  }

 private:
  std::vector<Hists> create_sides() const {
    std::vector<Hists> sides;
    for (const Event& event : job_.events) sides.push_back(view_.create_hists(event.evsel));
    return sides;
  }

  std::uint32_t scale(std::uint32_t side) const { return diff_.side(side).info().scale; }
  std::int64_t whole(std::int64_t period, std::uint32_t side) const { return unscaled(period, scale(side)); }
  bool is_delta() const { return settings_.opts.compute <= PH_DIFF_DELTA; }
  Callchain changes(std::uint32_t entry, std::uint32_t side) const {
    return diff_.callchain(entry, side, settings_.hists.callchain.opts());
  }

  std::string result(const ph_diff_value& value) const {
    if (!has_result(value)) return value.index != PH_NONE ? "N/A" : "";
    if (is_delta()) return fmt::format("{:+.2f}%", 100 * value.result);
    return fmt::format("{:.{}f}", value.result, settings_.opts.compute == PH_DIFF_RATIO ? 6 : 0);
  }

  std::string formula(std::uint32_t entry, std::uint32_t side) const {
    const std::int64_t before = whole(diff_.value(entry, 0).period, 0),
                       after = whole(diff_.value(entry, side).period, side);
    if (settings_.opts.compute == PH_DIFF_RATIO) return fmt::format("{} / {}", after, before);
    if (!is_delta())
      return fmt::format("({} * {}) - ({} * {})", after, settings_.opts.weight, before,
                         settings_.opts.baseline_weight);
    return fmt::format("({} * 100 / {}) - ({} * 100 / {})", after, whole(diff_.side(side).info().base, side),
                       before, whole(diff_.side(0).info().base, 0));
  }

  TableColumn period_column(const char* name, std::uint32_t side) const {
    return figure_column(job_.header(name, side), 14, [this, side](std::string& text, std::uint32_t entry) {
      append_integer(text, whole(diff_.value(entry, side).period, side));
    });
  }

  std::vector<TableColumn> columns() const {
    constexpr std::array kHeaders = {"Delta Abs", "Delta", "Ratio", "Weighted diff"};
    std::vector columns{
        figure_column(job_.header("Baseline", 0), 8, [this](std::string& text, std::uint32_t entry) {
          const ph_diff_value value = diff_.value(entry, 0);
          if (value.index != PH_NONE) append_percent(text, value.period, diff_.side(0).info().base);
        })};
    if (settings_.periods) columns.push_back(period_column("Base period", 0));
    for (std::uint32_t side = 1; side < diff_.nr_sides(); ++side) {
      columns.push_back(figure_column(job_.header(kHeaders.at(settings_.opts.compute), side),
                                      is_delta() ? 8 : 14,
                                      [this, side](std::string& text, std::uint32_t entry) {
                                        text += result(diff_.value(entry, side));
                                      }));
      if (settings_.formula) {
        columns.push_back(figure_column(
            job_.header("Formula", side), 70,
            [this, side](std::string& text, std::uint32_t entry) { text += formula(entry, side); }));
      }
      if (settings_.periods) columns.push_back(period_column("Period", side));
    }
    for (const Column& column : view_.fields().columns) {
      if (column.kind != Column::Kind::kKey) continue;
      columns.push_back(
          key_column(diff_.side(0).sort_key(column.key), [this, key = column.key](std::uint32_t entry) {
            const auto [hists, index] = diff_.source(entry);
            return shown_key(hists, index, key, true);
          }));
    }
    return columns;
  }

  void write_side(Json& json, std::uint32_t entry, std::uint32_t side) const {
    constexpr std::array kNames = {"delta", "delta", "ratio", "wdiff"};
    const ph_diff_value value = diff_.value(entry, side);
    json.begin_object();
    json.key("present").boolean(value.index != PH_NONE);
    json.key("period").integer(whole(value.period, side));
    json.key("percent").real(100 * value.share);
    if (side > 0) {
      json.key(kNames.at(settings_.opts.compute));
      has_result(value) ? json.real(value.result * (is_delta() ? 100 : 1)) : json.null();
      if (view_.callchains())
        write_callchain(json.key("callchain"), changes(entry, side), settings_.hists.callchain.key(),
                        scale(side), scale(0));
    }
    json.end_object();
  }

  const DiffJob& job_;
  const ReportSettings& settings_;
  const HistsView& view_;
  Diff<Hists> diff_;
  std::vector<std::uint32_t> entries_;
};

}  // namespace

void diff_entries(const DiffJob& job) {
  const HistsView view(job.settings.hists,
                       PH_EVSEL_CALLCHAINS | (recorded_by(job.events) & PH_EVSEL_UNWOUND));
  for (std::size_t side = 0; side < job.events.size() && (view.children() || view.callchains()); ++side) {
    if ((job.events[side].info.flags & PH_EVSEL_CALLCHAINS) != 0) continue;
    throw Failure(
        PH_ERR_NOT_KEPT,
        job.profiles[side].name + " has no callchains for -g or --children; record with `perf record -g`");
  }
  const EntryDiff diff(job, view);
  job.json != nullptr ? diff.write(*job.json) : diff.print();
}

}  // namespace PERFHIST_NAMESPACE::report
