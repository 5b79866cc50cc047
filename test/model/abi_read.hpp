#pragma once
// Reads the library's snapshots into the model's values, through the C ABI.
#include <cstdlib>

#include "abi_write.hpp"

namespace model {

/// The result of a getter whose last parameter is a struct to fill.
template <class T, class Getter, class... Args>
T get(Getter getter, Args... args) {
  T result{.sz = sizeof(T)};
  ok(getter(args..., &result));
  return result;
}

inline Frame read_frame(const ph_frame& frame) {
  const std::string dso = frame.dso;
  return {frame.function, dso == "[unknown]" ? "" : dso, frame.address};
}

inline Totals read_totals(const ph_hists* hists) {
  const auto info = get<ph_hists_info>(ph_hists__info, hists);
  return {{info.count, info.period}, {info.visible_count, info.visible_period}, info.base};
}

/// Only what identifies the value. A thread's name does not.
inline Key read_key(const ph_hists* hists, std::uint32_t entry, std::uint32_t column) {
  const std::uint32_t type = get<ph_sort_key>(ph_hists__sort_key, hists, column).type;
  const auto key = get<ph_hist_key>(ph_hists__key, hists, entry, column);
  if (type != PH_KEY_TEXT && type != PH_KEY_SYMBOL) return {.number = key.number};
  // No text of a generated profile starts with a digit, except a label that is a number.
  if ((key.flags & PH_HIST_KEY_UNKNOWN) == 0)
    return {.number = std::strtoll(key.text, nullptr, 10), .text = key.text};
  return {.unknown = true, .address = type == PH_KEY_SYMBOL ? static_cast<std::uint64_t>(key.number) : 0};
}

inline std::vector<Entry> read_entries(const ph_hists* hists) {
  const auto info = get<ph_hists_info>(ph_hists__info, hists);
  std::vector<Entry> entries(info.nr_entries);
  for (std::uint32_t i = 0; i < info.nr_entries; ++i) {
    const auto value = get<ph_hist_value>(ph_hists__value, hists, i);
    const auto place = get<ph_hist_entry>(ph_hists__entry, hists, i);
    entries[i] = {.self = {value.count, value.period},
                  .children = {value.children_count, value.children_period},
                  .sys = value.period_sys,
                  .us = value.period_us,
                  .guest_sys = value.period_guest_sys,
                  .guest_us = value.period_guest_us,
                  .parent = place.parent,
                  .level = place.level,
                  .nr_children = place.nr_children,
                  .nr_descendants = place.nr_descendants};
    for (std::uint32_t key = 0; key < info.nr_keys; ++key) {
      if (get<ph_sort_key>(ph_hists__sort_key, hists, key).level > place.level) break;
      entries[i].keys.push_back(read_key(hists, i, key));
    }
  }
  return entries;
}

inline std::vector<Node> read_tree(const ph_hists* hists, std::uint32_t entry, const TreeOptions& options) {
  const ph_callchain_opts opts{sizeof opts, static_cast<double>(options.threshold_permille) / 10,
                               options.mode, options.limit};
  ph_callchain* callchain = nullptr;
  ok(ph_hists__create_callchain(hists, entry, &opts, &callchain));
  const Owned<ph_callchain> owner{callchain, ph_callchain__delete};
  std::vector<Node> tree(ph_callchain__nr_nodes(callchain));
  for (std::uint32_t i = 0; i < tree.size(); ++i) {
    const auto node = get<ph_callchain_node>(ph_callchain__node, callchain, i);
    tree[i] = {.hit = {node.hit_count, node.hit},
               .children_hit = {node.children_hit_count, node.children_hit},
               .base = node.base,
               .parent = node.parent,
               .depth = node.depth,
               .nr_children = node.nr_children};
    for (std::uint32_t frame = 0; frame < node.nr_frames; ++frame) {
      tree[i].frames.push_back(read_frame(get<ph_frame>(ph_callchain__frame, callchain, i, frame)));
    }
  }
  return tree;
}

inline Streams read_streams(const ph_evlist_streams* all, std::uint32_t event) {
  const ph_evsel_streams* streams = nullptr;
  ok(ph_evlist_streams__entry(all, event, &streams));
  const auto info = get<ph_evsel_streams_info>(ph_evsel_streams__info, streams);
  Streams result{{info.count, info.period}, info.base, info.nr_paths};
  for (std::uint32_t i = 0; i < ph_evsel_streams__nr_streams(streams); ++i) {
    const auto stream = get<ph_stream>(ph_evsel_streams__stream, streams, i);
    result.hottest.push_back({.tally = {stream.count, stream.period}, .share = stream.share});
    for (std::uint32_t frame = 0; frame < stream.nr_frames; ++frame) {
      result.hottest[i].frames.push_back(
          read_frame(get<ph_frame>(ph_evsel_streams__frame, streams, i, frame)));
    }
  }
  return result;
}

}  // namespace model
