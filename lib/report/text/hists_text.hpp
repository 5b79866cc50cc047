// One event's hists as text.
#pragma once
#include "report/model/hists_view.hpp"
#include "report/model/listing.hpp"
#include "report/text/table.hpp"

namespace PERFHIST_NAMESPACE::report {

struct TextStyle {
  std::string separator;  ///< Between columns and between folded frames; empty for perf's usual layout.
  bool headers = true;
  std::uint32_t jobs = 1;
};

/// Prints a comment line for each key that a filter limits to a single value.
void print_fixed_keys(Output& out, const FilterSettings& filters);

/// The columns that the view asks for, which keep a reference to `listing`.
std::vector<TableColumn> columns_of(const Listing& listing, const HistsView& view);

/// Prints the event's header, its table, and the callchains under each row.
void print_hists(Output& out, const Listing& listing, const HistsView& view, const TextStyle& style);

}  // namespace PERFHIST_NAMESPACE::report
