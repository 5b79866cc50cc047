#pragma once
#include <vector>

#include "analysis/base/diff_of.hpp"
#include "analysis/base/pairing.hpp"
#include "write/model/hists_view.hpp"
#include "write/text/table.hpp"

namespace PERFHIST_NAMESPACE::write {

/// The header of a side's column: `name`, followed by the side's number if there are over two.
inline std::string side_header(const char* name, std::uint32_t side, std::size_t nr_sides) {
  return nr_sides > 2 ? name + ("/" + std::to_string(side)) : name;
}

/// Says how much of a side, and of the baseline, the other lacks.
std::string unpaired_text(const Unpaired& unpaired);

/// The paired entries of one event of each profile, and the columns that show them.
class DiffTable {
 public:
  /// `settings` must outlive the table. Throws if they need callchains that a profile lacks.
  DiffTable(const ReportSettings& settings, std::span<const ShownProfile> profiles, const EventSet& events);
  DiffTable(const DiffTable&) = delete;  // Its columns point to it.
  DiffTable& operator=(const DiffTable&) = delete;

  const HistsView& view() const { return view_; }
  const DiffOf<Hists>& diff() const { return diff_; }
  /// Those that reach the percent limit, in order.
  const std::vector<std::uint32_t>& entries() const { return entries_; }
  std::vector<TableColumn> columns() const;

  bool is_delta() const { return settings_.diff.compute <= DiffCompute::delta; }
  /// The side that orders the entries, whose tree of changes is shown.
  std::uint32_t judged_side() const { return std::max(1U, settings_.diff.order); }
  /// What turns a side's periods into the unit that all are shown in.
  std::int64_t factor(std::uint32_t side) const { return unit_.factors[side]; }
  /// A period of a side, in whole such units.
  std::int64_t whole(std::int64_t period, std::uint32_t side) const;

 private:
  std::string header(const char* name, std::uint32_t side) const {
    return side_header(name, side, diff_.nr_sides());
  }
  std::string result(const DiffValue& value) const;
  std::string formula(std::uint32_t entry, std::uint32_t side) const;
  TableColumn period_column(const char* name, std::uint32_t side) const;

  const ReportSettings& settings_;
  CommonUnit unit_;
  HistsView view_;
  DiffOf<Hists> diff_;
  std::vector<std::uint32_t> entries_;
};

}  // namespace PERFHIST_NAMESPACE::write
