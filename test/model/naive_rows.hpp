#pragma once
// The model's first step: samples become rows, as a view sees them. The model is slow and plain on purpose,
// and shares no code with the library.
#include <algorithm>
#include <cstdlib>
#include <stdexcept>
#include <tuple>

#include "naive_filters.hpp"

namespace model {

struct Row {
  Context context;
  std::uint64_t time = 0;
  Frames frames;  ///< Leaf first. An empty stack is one unknown frame.
  bool has_chain = true;
  Tally tally;
  std::string parent;      ///< Empty if no frame matches.
  bool hidden = false;     ///< It counts in no entry.
  bool is_visible = true;  ///< It is not hidden, and nor is its leaf.
  bool is_stub = false, is_in_base = true;
};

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
  bool is_return = false;
  for (const std::uint64_t address : sample.addresses) {
    if (address != kUserMarker) {
      // A return address belongs to the mapping of its call, which ends just before it.
      Frame call = resolve(profile, sample.context.pid, address - 1);
      ++call.address;
      frames.push_back(is_return && !call.dso.empty() ? call : resolve(profile, sample.context.pid, address));
    }
    is_return = address != kUserMarker;
  }
  for (Frame& frame : frames) frame.dso = base_name(frame.dso);
  return frames;
}

/// The samples summed by context, time bucket and resolved stack, without those that cancel.
inline std::vector<Sample> coalesced(const Profile& profile) {
  std::map<std::tuple<Context, std::uint64_t, Frames, bool>, Tally> sums;
  for (const Sample& sample : profile.samples) {
    Context context = sample.context;
    if (profile.drops_cpu_and_labels) context = {context.comm, context.pid, context.tid, -1, context.mode};
    const std::uint64_t bucket = profile.keeps_time ? sample.time - sample.time % profile.time_quantum : 0;
    sums[{context, bucket, stack_of(profile, sample), sample.is_stub}] += {sample.count, sample.period};
  }
  std::vector<Sample> rows;
  for (const auto& [identity, tally] : sums) {
    const auto& [context, time, frames, is_stub] = identity;
    if (tally != Tally{}) rows.push_back({context, frames, {}, time, tally.count, tally.period, is_stub});
  }
  return rows;
}

/// The innermost function that matches.
inline std::string parent_of(const Frames& frames, const std::string& pattern) {
  for (const Frame& frame : frames) {
    if (matches(pattern, frame)) return frame.function;
  }
  return "";
}

inline void drop_callees(Frames& frames, const std::string& pattern) {
  const auto outermost = std::find_if(frames.rbegin(), frames.rend(),
                                      [&](const Frame& frame) { return matches(pattern, frame); });
  if (outermost != frames.rend()) frames.erase(frames.begin(), outermost.base() - 1);
}

inline std::vector<Row> rows_of(const Profile& profile, const View& view) {
  const auto unresolved = [](const Frame& frame) { return frame.function.empty(); };
  std::vector<Row> rows;
  for (const Sample& sample : coalesced(profile)) {
    Row row{sample.context,
            sample.time,
            sample.frames.empty() ? Frames(1) : sample.frames,
            !sample.frames.empty() && !sample.is_stub,
            {sample.count, sample.period}};
    if (!is_counted(view, sample) || (view.hide_unresolved && unresolved(row.frames[0]))) continue;
    if (view.max_stack != 0 && row.frames.size() > view.max_stack) row.frames.resize(view.max_stack);
    if (view.hide_unresolved) std::erase_if(row.frames, unresolved);
    if (!view.ignore_callees.empty()) drop_callees(row.frames, view.ignore_callees);
    if (row.has_chain) row.parent = parent_of(row.frames, view.parent);
    row.hidden = !is_shown(view, sample) || (view.exclude_other && row.parent.empty());
    row.is_visible = !row.hidden && is_shown(view, row.frames[0]);
    row.is_stub = sample.is_stub;
    row.is_in_base = row.is_visible || !view.relative;
    rows.push_back(row);
  }
  return rows;
}

inline Totals totals_of(const std::vector<Row>& rows) {
  Totals totals;
  for (const Row& row : rows) {
    totals.all += row.tally;
    if (row.is_in_base) totals.base += std::abs(row.tally.period);
    if (row.is_visible) totals.visible += row.tally;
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
