#pragma once
#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "perfhist/detail/evlist/frame_role.hpp"
#include "perfhist/detail/evlist/object_source.hpp"
#include "perfhist/detail/evlist/warnings.hpp"
#include "perfhist/detail/store/store.hpp"
#include "perfhist/symbolizer.hpp"

namespace PERFHIST_NAMESPACE::detail {

/// The state of one call that loads objects ahead.
struct Preloading {
  /// Each thread has a few files open at a time, and a host may have few descriptors to spare.
  static constexpr unsigned kMostThreads = 6;

  explicit Preloading(Threads threads, std::uint32_t nr_seen = 0)
      : pool(threads.at_most(kMostThreads)), nr_locations_seen(nr_seen) {}

  WorkerPool pool;
  std::uint32_t nr_locations_seen = 0;
  std::vector<bool> is_asked_for;  ///< By object.
};

/// Asks the symbolizer about each location once, and keeps the answers in the store.
class Resolver {
 public:
  Resolver(Store& store, Warnings& warnings, std::unique_ptr<Symbolizer> symbolizer)
      : store_(store), warnings_(warnings), own_symbolizer_(std::move(symbolizer)) {}

  /// For a passing copy of an evlist. Only the original learns that an object has changed.
  void borrow_symbolizer(const Resolver& original) { symbolizer_ = original.symbolizer_; }

  /// After this, `Tables::symbol_at` may be asked about the location.
  const Source& resolve(LocationId id) {
    SourceId& symbol = store_.symbol_of(id);
    if (symbol == kNoId) symbol = find_symbol(id);
    return store_.tables().sources[symbol];
  }

  void resolve(LocationId id, Resolution resolution) {
    if (resolution != Resolution::none) resolve(id);
    if (resolution < Resolution::line) return;
    if (LineRecord& line = store_.line_of(id); line.file == kNoId) line = find_line(id);
    if (resolution < Resolution::innermost) return;
    const LocationId innermost = expand(id)[0];
    resolve(innermost);
    if (LineRecord& line = store_.line_of(id); line.innermost == kNoId) line.innermost = innermost;
  }

  /// The frames at a location, innermost first: those that were inlined there, and then their function.
  std::span<const LocationId> expand(LocationId id) {
    const StackId frames =
        has_inlines(id) ? store_.expansion_of(id) : store_.intern(Stack{StackKind::chain, {&id, 1}});
    return store_.tables().stack(frames).ids;
  }

  /// If not, `expand` gives only the location itself.
  bool has_inlines(LocationId id) {
    StackId& frames = store_.expansion_of(id);
    if (frames == kNoId) frames = find_expansion(id);
    return frames != kNoInlines;
  }

  /// It resolves the location.
  FrameRole role_of(LocationId id) {
    const std::size_t index = to_index(id);
    return index < roles_.size() && roles_[index] != FrameRole::unknown ? roles_[index] : find_role(id);
  }

  /// One of which nothing is known, if the symbolizer is a host's.
  Object& object_or_none(DsoId dso) {
    return objects() != nullptr && dso != kUnknownDso ? object_of(dso) : no_object_;
  }

  /// For a snapshot that will need nearly all names: looks up those of the files that have many locations.
  void resolve_in_batches(Preloading& preloading);

  /// Has the pool load the objects that locations lie in. A further call looks only at new locations.
  void preload(Resolution resolution, Preloading& preloading);

  /// Call it before a snapshot resolves anything. It forgets the names that objects would now give otherwise.
  void refresh();

  /// Call it when the store has been replaced.
  void forget_ids();

  /// Whether the location is an address that no mapping covered, and that the host does not name.
  bool is_unmapped(LocationId id) {
    const Location& location = store_.tables().locations[id];
    return location.dso() == kUnknownDso && location.named() == kNoSource && location.offset() != 0 &&
           resolve(id).function == kEmptyString;
  }

  Status check_lines() const { return symbolizer_ ? symbolizer_->check_lines() : Status(); }
  /// These may be null.
  Symbolizer* symbolizer() const { return symbolizer_; }
  ObjectSource* objects() const { return symbolizer_ ? symbolizer_->internal() : nullptr; }

  /// Moves the symbolizer's new warnings to the evlist's: ranked by the rows `weighed_by`, or with none in
  /// the order of loading.
  void collect_warnings(const RowTable* weighed_by = nullptr);

 private:
  static constexpr std::size_t kMostInlines = 256;
  static constexpr StackId kNoInlines{kNone - 1};

  bool can_ask_about(const Location& location) const {
    return location.named() == kNoSource && symbolizer_ &&
           (location.dso() != kUnknownDso || symbolizer_->names_unmapped());
  }

  Symbolizer* host() const { return objects() != nullptr ? objects()->host() : symbolizer_; }

  /// Where the line and the inlined frames of a location with that symbol are.
  static std::uint64_t place_of(const Location& location, const Source& symbol) {
    const bool is_trampoline =
        symbol.function != kEmptyString && !symbol.is_from_host && symbol.start == location.offset();
    return is_trampoline ? location.offset() : location.call_site();
  }

  /// The object, with the process that was last seen in it.
  const Dso& dso_for_host(const Location& location);

  Object& object_at(const Location& location) { return object_of(location.dso()); }
  Object& object_of(DsoId dso);
  SourceId intern(const std::optional<Symbol>& symbol, bool is_from_host, bool is_stable = false);

  std::optional<SourceLine> line_at(const Location& location, const Source& symbol);
  std::vector<InlinedCall> inlines_at(const Location& location, const Source& symbol);
  SourceId find_symbol(LocationId id);

  /// A host's warnings are only texts. Those that follow its first answer about an object count as that
  /// object's.
  void take_host_warnings(const std::optional<SharedDso>& object);
  StackId find_expansion(LocationId id);
  LineRecord find_line(LocationId id);
  FrameRole find_role(LocationId id);
  bool starts_signal_trampoline(DsoId dso, std::uint64_t offset);

  Store& store_;
  Warnings& warnings_;
  std::unique_ptr<Symbolizer> own_symbolizer_;
  Symbolizer* symbolizer_ = own_symbolizer_.get();
  std::vector<Warning> host_warnings_;
  std::vector<Object*> objects_;       // By their ids, until some may be released.
  std::uint32_t nr_batched_ = 0;       // The locations that `resolve_in_batches` has seen.
  std::uint32_t nr_with_inlines_ = 0;  // Those whose inlined frames `preload` has asked for.
  std::vector<bool> is_outdated_;      // By object, until its names have been forgotten.
  Dso shown_;                          // A copy of the object `shown_id_`, for the host.
  DsoId shown_id_ = kNoId;
  std::vector<FrameRole> roles_;  // By location.
  Object no_object_;
  std::vector<bool> was_asked_about_;  // By object, since warnings were last collected.
};

}  // namespace PERFHIST_NAMESPACE::detail

#ifndef PERFHIST_COMPILED
#include "perfhist/detail/evlist/resolver.ipp"
#endif
