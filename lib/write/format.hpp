#pragma once
#include <span>
#include <string>

#include "perfhist/detail/frame_key.hpp"
#include "perfhist/detail/selection.hpp"
#include "perfhist/write.hpp"

namespace perfhist::write {

/// What a format writes.
struct Job {
  detail::EvlistState& state;
  detail::Selection& selection;
  detail::Places places;
  FrameKey frame_key;
  std::span<const Evsel* const> evsels;
  const Sink& sink;

  /// Calls `visit(row, weight)` for each visible row. A decayed evlist has fractions, so the weights are
  /// rounded in a way that keeps their sum.
  template <typename Visit>
  void for_each_row(const Evsel& evsel, const Visit& visit) const {
    Weight carried;
    selection.for_each(evsel, [&](const detail::SelectedRow& row) {
      if (!row.shows_leaf) return;
      if (state.scale == 1) return visit(row, row.weight);
      carried += row.weight;
      const Weight whole{carried.count / state.scale, carried.period / state.scale};
      carried = {carried.count % state.scale, carried.period % state.scale};
      if (whole != Weight{}) visit(row, whole);
    });
  }
};

/// A sink has said stop.
struct Canceled {};

/// Output is handed on in pieces of about this size.
inline constexpr std::size_t kPieceSize = std::size_t{128} * 1024;

struct Format {
  const char* name;
  bool holds_one_event;
  void (*write)(const Job&);  ///< Throws `Canceled`.
};

extern const Format kPprof, kFolded;

/// A row's frames, leaf first. Its own place is among them, even if its recorded chain started elsewhere.
std::span<const detail::LocationId> whole_stack(const Job& job, const detail::SelectedRow& row,
                                                std::vector<detail::LocationId>& buffer);

}  // namespace perfhist::write
