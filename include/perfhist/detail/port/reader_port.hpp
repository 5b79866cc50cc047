// All that a reader of profiles may use of the core, beyond its public headers.
#pragma once
#include <algorithm>
#include <cstdint>
#include <functional>
#include <optional>
#include <string_view>

#include "perfhist/detail/base/adaptive_mutex.hpp"
#include "perfhist/detail/base/hex.hpp"
#include "perfhist/detail/base/units.hpp"
#include "perfhist/detail/evlist/add_mapping.hpp"
#include "perfhist/detail/evlist/add_sample.hpp"
#include "perfhist/detail/evlist/allocators.hpp"
#include "perfhist/detail/evlist/evlist_state.hpp"
#include "perfhist/detail/evlist/frame_role.hpp"
#include "perfhist/detail/evlist/table_merge.hpp"
#include "perfhist/detail/ingest/sample_batch.hpp"
#include "perfhist/detail/port/evsel_matcher.hpp"
#include "perfhist/detail/port/held_samples.hpp"
#include "perfhist/detail/port/span_check.hpp"
#include "perfhist/detail/store/heap_events.hpp"
#include "perfhist/detail/store/thread_state.hpp"
#include "perfhist/detail/view/keys/field.hpp"
#include "perfhist/detail/view/keys/memory.hpp"
#include "perfhist/detail/view/name_pattern.hpp"

namespace PERFHIST_NAMESPACE::detail {

/// Takes the events and samples of one profile.
class ReaderPort {
 public:
  explicit ReaderPort(Evlist& evlist)
      : state_(Access::state(evlist)),
        names_(state_.resolver),
        evsels_(evlist, EvselMatcher::Units::of_one_kind) {}

  /// For a replay: samples go to `held` and not to rows.
  explicit ReaderPort(HeldSamples& held)
      : state_(Access::state(held.waiting())),
        names_(Access::state(held.target()).resolver),
        evsels_(held.waiting()),
        held_(&held) {}

  /// Says that the samples come from a file, and not from processes that are running.
  void mark_as_recorded() {
    (held_ != nullptr ? Access::state(held_->target()) : state_).has_read_a_profile = true;
  }

  /// As `MachineMaps::follow_kernel`.
  void follow_kernel(std::function<void(Maps&)> update) {
    state_.interner.maps().follow_kernel(std::move(update));
  }

  /// As in `MachineMaps`.
  void set_own_pid(std::int32_t pid) { state_.interner.maps().set_own_pid(pid); }
  void enter_image(std::int32_t pid, std::uint64_t image) { state_.interner.maps().enter_image(pid, image); }

  /// These four last as long as the process has mappings.
  std::unique_ptr<CodeFollower>& follower_of(std::int32_t pid) {
    return state_.interner.maps().follower_of(pid);
  }
  std::shared_ptr<void>& mapping_reader_of(std::int32_t pid) { return state_.interner.maps().reader_of(pid); }
  Maps& maps_of(std::int32_t pid) { return state_.interner.maps().maps_of(pid); }
  std::function<Status(const Mapping&)> mapping_adder() {
    return [&state = state_](const Mapping& mapping) { return add_mapping(state, mapping); };
  }

  Status add_jit_memory(std::int32_t pid, std::span<const AddressRange> ranges) {
    return detail::add_jit_memory(state_, pid, ranges);
  }

  /// Those of a host's sample, or null if its process has none.
  Result<const Maps*> maps_of(const Sample& sample) {
    if (sample.context_id != InternedId{} &&
        state_.pins.find(sample.context_id, Pins::Kind::context) == nullptr)
      return Pins::stale();
    return state_.interner.maps().of(sample, pid_of(state_, sample)).first;
  }
  std::shared_ptr<void>& unwinder() { return state_.unwinder; }

  bool keeps(std::uint32_t dimensions) const { return state_.retention.keeps(dimensions); }

  /// 0 unless time is kept in buckets.
  std::uint64_t time_quantum() const { return keeps(dimension::time) ? state_.retention.time_quantum() : 0; }

  /// Call it once for each event of the profile, in their order. The evsel may have another unit of that
  /// kind.
  Evsel& evsel(std::string_view name, std::string_view unit) { return evsels_.match(name, unit); }
  static void add_traits(Evsel& evsel, const EvselTraits& traits) {
    Access::rows(evsel).traits.include(traits);
  }
  /// It does so only to the events of a heap.
  void mark_as_estimates(Evsel& evsel) {
    EvselTraits& traits = Access::rows(evsel).traits;
    traits.is_estimate |= traits.is_of_heap;
    if (traits.is_of_heap) warn({.kind = WarningKind::estimates});
  }
  static void set_group(Evsel& evsel, EventGroup group) { Access::group(evsel) = std::move(group); }

  /// These give the locations for `Sample::internal`, so that a reader hashes each name once. A frame with no
  /// function is resolved later, from its offset in `dso`. `symbol_start` tells apart functions of one name,
  /// and with `has_own_file` so does the frame's file.
  DsoId intern_dso(Dso dso) {
    const Budget::Scope scope = state_.writer.within_cap();
    return state_.store.intern(SharedDso(std::move(dso)));
  }
  LocationId intern_frame(const Frame& frame, DsoId dso, std::uint64_t symbol_start, bool has_own_file,
                          std::uint32_t start_line) {
    const Budget::Scope scope = state_.writer.within_cap();
    return state_.interner.intern_frame(frame, dso, symbol_start, has_own_file, start_line);
  }
  void note_layout(DsoId dso, const SharedDso::Layout& layout) {
    state_.store.tables().dsos[dso].dso.note_layout(layout);
  }

  [[gnu::flatten, gnu::hot]] Status add(Evsel& evsel, const Sample& sample) {
    if (batch_ == nullptr || !take_room(sample.weight) || !batch_->can_hold(sample) ||
        Access::rows(evsel).traits.is_of_heap) [[unlikely]]
      return add_alone(evsel, sample);
    PERFHIST_TRY(check(sample));
    if (wait_for_others_ && (!batch_->is_raw(sample) || batch_->is_full())) [[unlikely]]
      catch_up();
    batch_->hold(Access::rows(evsel), sample);
    if (!wait_for_others_ && batch_->size() >= SampleBatch::kAtOnce) batch_->flush();
    return {};
  }

  SampleBatch new_batch() { return {state_.store, state_.interner, state_.writer, state_.retention}; }

  /// From `begin_batches` until the batches end, a sample may be counted some time after its `add`, so
  /// mappings must not change.
  void begin_batches() {
    if (held_ != nullptr) return;
    batch_ = &own_batch_.emplace(new_batch());
    room_ = INT64_MAX;
    for (std::uint32_t index = 0; index < state_.writer.nr_events(); ++index) {
      const Weight& used = state_.writer.event(index)[Table::samples].magnitudes();
      room_ = std::min(room_, static_cast<std::uint64_t>(INT64_MAX - std::max(used.count, used.period)));
    }
  }
  void end_batches() {
    wait_for_others_ = nullptr;
    if (std::exchange(batch_, nullptr) != nullptr) own_batch_->flush();
  }

  /// While in batches: samples now go to `batch`, which the caller locates and counts. Other threads may do
  /// that to earlier batches meanwhile, so a sample that cannot wait first calls `wait_for_others`.
  void hold_in(SampleBatch& batch, std::function<void()> wait_for_others) {
    if (batch_ == nullptr) return;
    batch_ = &batch;
    wait_for_others_ = std::move(wait_for_others);
  }
  /// Counts all that has been added so far.
  [[gnu::noinline]] void catch_up() {
    if (wait_for_others_) std::exchange(wait_for_others_, nullptr)();
    if (batch_ != nullptr) batch_->flush();
  }

  /// Gives a thread its last name, even if no sample has that name.
  void name_thread(std::int32_t pid, std::int32_t tid, std::string_view comm, std::uint64_t time) {
    const Budget::Scope scope = state_.writer.within_cap();
    if (keeps(dimension::thread)) state_.interner.intern_context({comm, pid, tid, -1}, time);
  }

  void add_info(const ProfileInfo& info) { state_.info = merged(state_.info, info); }
  void add_topology(const Topology& topology) {
    (held_ != nullptr ? Access::state(held_->target()) : state_).topology.include(topology);
  }
  void add_lost_samples(std::uint64_t count) { state_.writer.add_lost_samples(count); }
  void add_gaps(const SamplingGaps& gaps) { state_.gaps.include(gaps); }
  void warn(const Warning& warning) {
    warning.is_running ? state_.warnings.add_to(warning) : state_.warnings.add(warning);
  }

  /// For what must be looked up while reading. Either may be null.
  Symbolizer* symbolizer() const { return names_.symbolizer(); }
  ObjectSource* objects() const { return names_.objects(); }

  /// These have other threads load the objects that samples hit, for the snapshots to come.
  Preloading start_preloading() const {
    return Preloading(state_.max_threads, state_.store.tables().locations.size());
  }
  void preload(Resolution resolution, Preloading& preloading) {
    state_.resolver.preload(resolution, preloading);
  }

  /// Takes the warnings about objects that threads have loaded in any order, and orders them by content.
  void collect_object_warnings() {
    if (held_ != nullptr || objects() == nullptr || state_.writer.nr_events() == 0) return;
    std::vector<Warning> warnings = objects()->take_object_warnings();
    std::ranges::sort(warnings, {}, [](const Warning& warning) { return text_of(warning, Audience::host); });
    state_.warnings.add_ranked(std::move(warnings), state_.writer.event(0)[Table::samples], state_.store);
  }

 private:
  /// Whether no total can overflow with this much more. It reads no row, as another thread may be counting.
  bool take_room(const Weight& weight) {
    room_ -= std::min(room_, std::max(magnitude(weight.count), magnitude(weight.period)));
    return room_ != 0;
  }

  /// A view could not hide them later, if only the leaf is kept.
  Sample without_allocators(Sample sample) {
    std::span<const LocationId>& chain = sample.internal.chain;
    if (std::find(chain.begin(), chain.end(), LocationId{kNone}) != chain.end())
      return sample;  // At the cap.
    if (const std::size_t count = allocators_.count_in(chain); count != 0 && count < chain.size()) {
      chain = chain.subspan(count);
      sample.internal.leaf = kNoId;
    }
    return sample;
  }

  [[gnu::noinline]] Status add_alone(Evsel& evsel, const Sample& sample) {
    catch_up();
    if (Access::rows(evsel).traits.is_of_heap && !keeps(dimension::callchain) && held_ == nullptr)
      return add_sample(state_, Access::rows(evsel), without_allocators(sample));
    return held_ != nullptr ? held_->hold(evsel, sample)
                            : add_sample(Access::state(evsel), Access::rows(evsel), sample);
  }

  EvlistState& state_;
  const Resolver& names_;
  EvselMatcher evsels_;
  Allocators allocators_{state_.store.tables(), state_.resolver};
  HeldSamples* held_ = nullptr;
  std::optional<SampleBatch> own_batch_;
  SampleBatch* batch_ = nullptr;
  std::function<void()> wait_for_others_;  // Empty if no other thread is adding.
  std::uint64_t room_ = 0;
};

}  // namespace PERFHIST_NAMESPACE::detail
