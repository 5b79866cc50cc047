#pragma once
// The model's first step: samples become rows, as a view sees them. The model is slow and plain on purpose,
// and shares no code with the library.
#include <regex.h>

#include <algorithm>
#include <cstdlib>
#include <stdexcept>
#include <tuple>

#include "profile.hpp"

namespace model {

struct Row {
  Context context;
  std::uint64_t time = 0;
  Frames frames;  ///< Leaf first. An empty stack is one unknown frame.
  bool has_chain = true;
  Tally tally;
  std::string parent;  ///< Empty if no frame matches.
  bool hidden = false;
};

inline std::string base_name(const std::string& path) { return path.substr(path.rfind('/') + 1); }

/// No mapped file exists, so an address never gets a function. The latest mapping wins.
inline Frame resolve(const Profile& profile, std::int32_t pid, std::uint64_t address) {
  Frame frame{.address = address};
  for (const Mapping& map : profile.mappings) {
    if (map.pid == pid && map.start <= address && address < map.end) {
      frame = {.dso = map.path, .address = address - map.start + map.file_offset};
    }
  }
  return frame;
}

inline Frames stack_of(const Profile& profile, const Sample& sample) {
  Frames frames = sample.frames;
  for (const std::uint64_t address : sample.addresses) {
    if (address != kUserMarker) frames.push_back(resolve(profile, sample.context.pid, address));
  }
  for (Frame& frame : frames) frame.dso = base_name(frame.dso);
  return frames;
}

/// The innermost function that matches.
inline std::string parent_of(const Frames& frames, const regex_t& pattern) {
  for (const Frame& frame : frames) {
    if (!frame.function.empty() && regexec(&pattern, frame.function.c_str(), 0, nullptr, 0) == 0) {
      return frame.function;
    }
  }
  return "";
}

inline std::vector<Row> rows_of(const Profile& profile, const View& view) {
  std::map<std::tuple<Context, std::uint64_t, Frames>, Tally> sums;
  for (const Sample& sample : profile.samples) {
    const std::uint64_t bucket = sample.time - sample.time % profile.time_quantum;
    sums[{sample.context, bucket, stack_of(profile, sample)}] += {sample.count, sample.period};
  }

  regex_t pattern;
  if (regcomp(&pattern, view.parent.c_str(), REG_EXTENDED) != 0) throw std::invalid_argument(view.parent);
  const auto unresolved = [](const Frame& frame) { return frame.function.empty(); };
  std::vector<Row> rows;
  for (const auto& [identity, tally] : sums) {
    const auto& [context, time, frames] = identity;
    Row row{context, time, frames.empty() ? Frames(1) : frames, !frames.empty(), tally};
    if (tally == Tally{} || (view.hide_unresolved && unresolved(row.frames[0]))) continue;
    if (view.max_stack != 0 && row.frames.size() > view.max_stack) row.frames.resize(view.max_stack);
    if (view.hide_unresolved) std::erase_if(row.frames, unresolved);
    row.parent = parent_of(row.frames, pattern);
    row.hidden = view.exclude_other && row.parent.empty();
    rows.push_back(row);
  }
  regfree(&pattern);
  return rows;
}

inline Totals totals_of(const std::vector<Row>& rows) {
  Totals totals;
  for (const Row& row : rows) {
    totals.all += row.tally;
    totals.base += std::abs(row.tally.period);
    if (!row.hidden) totals.visible += row.tally;
  }
  return totals;
}

/// The frames with only what the view's frame key compares.
inline Frames keyed(Frames frames, const View& view) {
  for (Frame& frame : frames) {
    if (!view.by_address && !frame.function.empty()) frame.address = 0;
  }
  return frames;
}

inline Frames reversed(const Frames& frames) { return {frames.rbegin(), frames.rend()}; }

}  // namespace model
