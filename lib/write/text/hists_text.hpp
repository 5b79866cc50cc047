// One event's hists as text.
#pragma once
#include "write/model/hists_view.hpp"
#include "write/model/listing.hpp"
#include "write/text/table.hpp"

namespace PERFHIST_NAMESPACE::write {

/// Prints a comment line for each key that a filter limits to a single value.
void print_fixed_keys(Output& out, const ViewOptions& view);

/// The columns that the view asks for, which keep a reference to `listing`.
std::vector<TableColumn> columns_of(const Listing& listing, const HistsView& view);

/// Prints the event's header, its table, and the callchains under each row.
void print_hists(Output& out, const Listing& listing, const HistsView& view);

}  // namespace PERFHIST_NAMESPACE::write
