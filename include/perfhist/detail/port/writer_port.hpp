// All that a writer of profiles may use of the core, beyond its public headers.
#pragma once
#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "perfhist/detail/base/hex.hpp"
#include "perfhist/detail/port/evlist_copy.hpp"
#include "perfhist/detail/snapshot/path_sorter.hpp"
#include "perfhist/detail/view/keys/frame_key.hpp"
#include "perfhist/detail/view/keys/key_definition.hpp"
#include "perfhist/detail/view/selection.hpp"
#include "perfhist/evlist.hpp"

namespace PERFHIST_NAMESPACE::detail {

/// A visible row, for the length of one visit. Rows of two events with equal ids have the same context and
/// stack.
struct OutputRow {
  ContextId context;
  StackId stack;
  Weight weight;  ///< In whole samples.
  LocationId leaf;
  std::span<const LocationId> chain;
  bool chain_is_stored;
  RowId id;
};

/// Shows the samples of an evlist through a view, and names their locations when asked.
class WriterPort {
 public:
  /// The view must outlive the port.
  WriterPort(Evlist& evlist, const ViewOptions& view)
      : state_(Access::state(evlist)), view_(view), naming_(state_.store, view) {}

  /// Call it first. It fails if the evlist cannot give the view of these events.
  Status open(std::span<const Evsel* const> evsels, bool has_only_addresses);

  /// For a format that keeps the names of events, by which its reader hides the allocators of a heap.
  void keep_allocators() { selection_->keep_allocators(); }

  /// Call it last, to give the evlist the warnings from naming.
  void close() { state_.resolver.collect_warnings(); }

  /// Calls `visit(const OutputRow&)` for each visible row. A decayed evlist has fractions of samples, which
  /// are carried from row to row so that the whole numbers keep their sum.
  template <typename Visit>
  void for_each_row(const Evsel& evsel, const Visit& visit) {
    const std::int64_t scale = evsel.scale();
    Weight carried;
    std::ignore = selection_->for_each(evsel, [&](const SelectedRow& row) {
      if (!row.shows_leaf) return;
      Weight whole = row.weight;
      if (scale != 1) {
        carried += row.weight;
        whole = {carried.count / scale, carried.period / scale};
        carried = {carried.count % scale, carried.period % scale};
      }
      if (whole == Weight{} && !(uses_log_ && evsel.is_level())) return;
      visit(OutputRow{row.context, Access::rows(evsel)[view_.table][row.id].stack, whole, row.leaf, row.chain,
                      row.chain_is_stored, row.id});
    });
  }

  /// Call it after `open` and before any row, if `for_each_logged` is to follow. The rows of a decayed evlist
  /// are then those of its log.
  Status use_log() {
    if (state_.writer.scale() != 1) selection_->take_only_logged();
    selection_->take_empty_rows();  // What was allocated and freed again has times too.
    uses_log_ = true;
    return check_logged(state_, kUntimed, "a profile with times");
  }
  /// Calls `visit(const LoggedSample&)` for the samples in the view's time, visible or not.
  template <typename Visit>
  void for_each_logged(const Evsel& evsel, const Visit& visit) const {
    detail::for_each_logged(state_, Access::rows(evsel), selection_->logged_times(), visit);
  }

  /// A row's frames, leaf first, until the next call. The sample's own function is among them, even if its
  /// recorded chain starts elsewhere.
  std::span<const LocationId> frames_of(const OutputRow& row) {
    if (row.chain.empty() && view_.inlines == Inlines::expanded) return state_.resolver.expand(row.leaf);
    if (!row.chain.empty() && (row.chain[0] == row.leaf || starts_in_leaf(row))) return row.chain;
    frames_.assign(1, row.leaf);
    frames_.insert(frames_.end(), row.chain.begin(), row.chain.end());
    return frames_;
  }

  /// As `frames_of`, with no look-up: the sample's own location takes the place of a chain's first frame that
  /// is not inlined and lies in the same object.
  std::span<const LocationId> addresses_of(const OutputRow& row);

  /// Sums the visible rows by whole path, where frames with the same `name_of(frame)` are the same. Calls
  /// `visit(nr_shared, new_names, period)` for each path, in the order of names from the root. The path has
  /// the first `nr_shared` frames of the path before it, and then `new_names`.
  template <typename NameOf, typename Visit>
  void for_each_path(std::span<const Evsel* const> evsels, const NameOf& name_of, const Visit& visit) {
    std::vector<Path> paths;
    Arena<LocationId> copies;
    std::vector<char> is_used;  // By location.
    for (const Evsel* evsel : evsels) {
      for_each_row(*evsel, [&](const OutputRow& row) {
        std::span<const LocationId> stack = frames_of(row);
        if (!row.chain_is_stored || stack.data() != row.chain.data()) {
          LocationId* copy = copies[copies.allocate(stack.size())];
          stack = {copy, std::copy(stack.begin(), stack.end(), copy)};
        }
        is_used.resize(tables().locations.size());
        char* const marks = is_used.data();
        for (const LocationId location : stack) marks[to_index(location)] = 1;
        paths.push_back({.leaf_first = stack.data(),
                         .depth = static_cast<std::uint32_t>(stack.size()),
                         .weight = row.weight});
      });
    }
    Partition<LocationId> ranks;
    const std::vector<std::string> names = rank_by_name(is_used, name_of, ranks);
    PathSorter(paths, ranks, state_.max_threads).sort();

    std::vector<std::string_view> new_names;
    for (std::size_t index = 0; index < paths.size();) {
      if (const std::size_t ahead = index + kPathsAhead; ahead < paths.size())
        paths[ahead].prefetch(paths[ahead].shared);
      const Path& path = paths[index];
      new_names.clear();
      for (std::uint32_t position = path.shared; position < path.depth; ++position)
        new_names.emplace_back(names[ranks.class_of(path.at(position))]);
      std::int64_t period = path.weight.period;
      for (++index; index < paths.size() && paths[index].shared == paths[index].depth; ++index)
        period += paths[index].weight.period;
      visit(path.shared, std::span<const std::string_view>(new_names), period);
    }
  }

  /// Its labels last until the next call.
  Context context(ContextId id) { return tables().context(id, labels_); }

  /// Looks up the function, and the line unless frames go by function. Go's lines come in any case, as its
  /// compiler needs them. The texts last as long as the port.
  Frame frame(LocationId id) {
    const bool has_line = view_.frame_key != FrameKey::function || is_go(id);
    state_.resolver.resolve(id, has_line ? Resolution::line : Resolution::symbol);
    return places().frame(id, has_line);
  }
  bool is_go(LocationId id) {
    return !came_named(id) &&
           state_.resolver.object_or_none(dso_of(id)).is_go(tables().locations[id].call_site());
  }
  /// Of a function that `frame` has named, or 0. It loads no debug information that the view does not.
  std::uint32_t start_line(LocationId id);
  /// As in `ObjectSource`.
  std::vector<LoadedSegment> segments_of(DsoId id) const {
    ObjectSource* objects = state_.resolver.objects();
    return objects != nullptr ? objects->segments_of(tables().dsos[id].dso) : std::vector<LoadedSegment>();
  }

  // These look nothing up.
  const ProfileInfo& info() const { return state_.info; }
  /// Its samples are those of a host, on this machine's clocks.
  bool is_live() const { return !state_.has_read_a_profile; }
  SharedDso::Layout layout_of(DsoId id) const { return tables().dsos[id].dso.layout(); }
  std::uint64_t throttles() const { return state_.gaps.throttles; }
  bool is_truncated() const { return state_.gaps.is_truncated; }
  static bool is_user_only(const Evsel* evsel) { return Access::rows(*evsel).traits.is_user_only; }
  std::uint64_t lost_samples() const { return state_.writer.lost_samples(); }
  /// The names that the keys of threads and processes show. The id must be that of a context.
  std::string_view thread_name(std::int32_t tid) {
    return tables().strings[state_.thread_names.of_thread(state_.store, tid)];
  }
  std::string_view process_name(std::int32_t pid) {
    return tables().strings[state_.thread_names.of_process(state_.store, pid)];
  }
  /// A frame with only its object, and an address that lies in its instruction or call.
  Frame place(LocationId id) const {
    const Location& location = tables().locations[id];
    return {.dso = tables().strings[places().dso_name(id)],
            .address = location.call_site(),
            .mode = location.mode()};
  }
  bool came_named(LocationId id) const { return tables().locations[id].named() != kNoSource; }
  bool has_own_file(LocationId id) const {
    return tables().sources[tables().locations[id].named()].has_own_file;
  }
  bool is_inlined(LocationId id) const { return tables().is_inlined(id); }
  Mode mode_of(LocationId id) const { return tables().locations[id].mode(); }
  Mode mode_of(ContextId id) const { return tables().contexts[id].mode; }
  DsoId dso_of(LocationId id) const { return tables().locations[id].dso(); }
  const Dso& dso(DsoId id) const { return *tables().dsos[id].dso; }

 private:
  const Tables& tables() const { return state_.store.tables(); }
  Places places() const { return {tables(), naming_}; }

  /// Whether the chain's first frame that is not inlined is in the function of the sample's own location.
  bool starts_in_leaf(const OutputRow& row);

  /// Returns the distinct names in order, and makes each used location's class the position of its name.
  template <typename NameOf>
  std::vector<std::string> rank_by_name(const std::vector<char>& is_used, const NameOf& name_of,
                                        Partition<LocationId>& ranks) {
    std::map<std::string, std::vector<LocationId>> by_name;
    for (const LocationId id : IdRange<LocationId>{0, static_cast<std::uint32_t>(is_used.size())}) {
      if (is_used[to_index(id)] == 0) continue;
      state_.resolver.resolve(id, resolution_of(view_.frame_key));
      by_name[name_of(shown_frame(places(), view_.frame_key, id))].push_back(id);
    }
    std::vector<std::string> names;
    for (const auto& [name, locations] : by_name) {
      const LocationId first = locations[0];
      for (const LocationId id : locations)
        ranks.add(id, names.size(), [&](LocationId other) { return other == first; });
      names.push_back(name);
    }
    return names;
  }

  EvlistState& state_;
  const ViewOptions& view_;
  Naming naming_;
  std::optional<Selection> selection_;
  bool uses_log_ = false;
  std::vector<LocationId> frames_;
  std::vector<Label> labels_;
};

}  // namespace PERFHIST_NAMESPACE::detail

#ifndef PERFHIST_COMPILED
#include "perfhist/detail/port/writer_port.ipp"
#endif
