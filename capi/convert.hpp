#pragma once
// Conversions that several handles need.
#include "boundary/structs.hpp"
#include "perfhist/branch_stats.hpp"
#include "perfhist/hist_entry.hpp"
#include "perfhist/mapping.hpp"
#include "perfhist/perfhist.h"
#include "perfhist/sample.hpp"
#include "perfhist/sort_key.hpp"
#include "perfhist/view.hpp"

namespace PERFHIST_NAMESPACE::capi {

inline Mode to_mode(std::uint32_t mode) { return known_value(mode, Mode::unknown, "mode"); }

Mapping to_mapping(const ph_mapping* mapping);
ViewOptions to_view(const ph_view_opts* given);

inline std::optional<std::string> optional_text(const char* text) {
  return text != nullptr ? std::optional<std::string>(text) : std::nullopt;
}

inline Label to_label(const ph_label& given) {
  Label label{sized_text(&required(given.key, "label->key"), given.key_size), std::nullopt, given.number};
  if (given.text != nullptr) label.text = sized_text(given.text, given.text_size);
  return label;
}

/// A list that ends in NULL, or is NULL.
inline std::vector<std::string> to_texts(const char* const* list) {
  std::vector<std::string> texts;
  for (; list != nullptr && *list != nullptr; ++list) texts.emplace_back(*list);
  return texts;
}

/// The texts of results end in a NUL, so they are lent as they are.
inline ph_frame from_frame(const Frame& frame) {
  return {.sz = sizeof(ph_frame),
          .function = frame.function.data(),
          .file = frame.file.data(),
          .dso = frame.dso.data(),
          .address = frame.address,
          .symbol_offset = frame.symbol_offset,
          .line = frame.line,
          .mode = static_cast<std::uint32_t>(frame.mode),
          .flags = flag_if(frame.inlined, PH_FRAME_INLINED),
          .path = frame.path.data()};
}

inline ph_branch_stats from_stats(const BranchStats& stats) {
  return {0,           stats.cycles, stats.iterations, stats.iteration_cycles, stats.predicted, stats.aborted,
          stats.types, stats.flags};
}

inline ph_hist_entry from_place(const HistPlace& place) {
  return {0, place.parent, place.level, place.nr_children, place.nr_descendants};
}

}  // namespace PERFHIST_NAMESPACE::capi
