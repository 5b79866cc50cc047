// One event's hists, as text or as JSON.
#pragma once
#include "hists_view.hpp"
#include "json.hpp"
#include "listing.hpp"
#include "table.hpp"

namespace cli {

struct TextStyle {
  std::string separator;  ///< Between columns and between folded frames; empty for perf's usual layout.
  bool headers = true;
  std::uint32_t jobs = 1;
};

Flag separator_flag(std::string& separator);

/// A comment for each key that a filter has fixed.
void print_fixed_keys(Output& out, const FilterFlags& filters);

/// The columns that the view asks for. They point into `listing`.
std::vector<TableColumn> columns_of(const Listing& listing, const HistsView& view);

/// The event's header, its table, and the callchains under each row.
void print_hists(Output& out, const Listing& listing, const HistsView& view, const TextStyle& style);

/// `frame_key` is an enum ph_frame_key.
void write_callchain(Json& json, const Callchain& callchain, std::uint32_t frame_key, std::uint32_t scale);

/// Adds the totals and the entries to the event's object.
void write_hists(Json& json, const Hists& hists, const HistsView& view);

}  // namespace cli
