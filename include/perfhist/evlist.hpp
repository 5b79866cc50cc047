#pragma once
#include <cstddef>
#include <deque>
#include <memory>
#include <string>
#include <string_view>
#include <utility>

#include "perfhist/detail/evlist/evlist_state.hpp"
#include "perfhist/evlist_options.hpp"
#include "perfhist/evsel.hpp"
#include "perfhist/mapping.hpp"
#include "perfhist/symbolizer.hpp"

namespace PERFHIST_NAMESPACE {

/// A profile: its events, the mappings that their addresses refer to, and one store of the strings, stacks
/// and contexts that they share. It allows one writer or many readers, and making a snapshot is a write.
class Evlist {
 public:
  /// With no `symbolizer`, only frames that come with a name have one.
  explicit Evlist(const EvlistOptions& options = {}, std::unique_ptr<Symbolizer> symbolizer = nullptr)
      : state_(std::make_unique<detail::EvlistState>(options, std::move(symbolizer))) {
    if (const detail::ObjectSource* objects = state_->resolver.objects();
        objects != nullptr && objects->knows_kernel_addresses())
      state_->interner.maps().add(detail::kWholeKernel,
                                  detail::SharedDso(detail::dso_of(detail::kWholeKernel)));
  }

  /// The evsel lives as long as the evlist, even if that is moved.
  Evsel& add_evsel(std::string_view name, std::string_view unit = {}) {
    return evsels_.emplace_back(detail::Access::make<Evsel>(
        *state_, static_cast<std::uint32_t>(evsels_.size()), std::string(name), std::string(unit)));
  }

  /// An event in nanoseconds whose samples each last for their period, from their time on, as waits do. A
  /// window of time takes the part of a sample that lies in it.
  Evsel& add_evsel_of_spans(std::string_view name) {
    Evsel& evsel = add_evsel(name, "nanoseconds");
    detail::Access::rows(evsel).traits.has_spans = true;
    return evsel;
  }

  std::size_t nr_evsels() const { return evsels_.size(); }
  Evsel& evsel(std::size_t index) { return evsels_[index]; }
  const Evsel& evsel(std::size_t index) const { return evsels_[index]; }

  /// The mapping replaces whatever it overlaps, for the samples that are added after it. With the library's
  /// symbolizer, its file is identified and held now, so that it keeps its names whatever becomes of the
  /// process or the path. A mapped `jit-PID.dump` is followed as it grows.
  Status add_mapping(const Mapping& mapping) {
    if (mapping.start >= mapping.end) return {ErrorCode::invalid, "a mapping's end must be above its start"};
    if (mapping.mode != Mode::user && mapping.mode != Mode::kernel) {
      return {ErrorCode::invalid, "a mapping's mode must be user or kernel"};
    }
    if (mapping.build_id.find_first_not_of("0123456789abcdefABCDEF") != std::string_view::npos) {
      return {ErrorCode::invalid, "a mapping's build_id must be in hex"};
    }
    if (mapping.path.size() > kMaxNameLength) return detail::name_too_long();
    detail::ObjectSource* objects = state_->resolver.objects();
    const Result<detail::SharedDso> dso = objects != nullptr
                                              ? objects->capture(detail::dso_of(mapping), mapping)
                                              : detail::SharedDso(detail::dso_of(mapping));
    if (!dso.ok()) return dso.status();
    state_->interner.maps().add(mapping, *dso);
    if (objects != nullptr && (*dso)->kind == DsoKind::file && detail::is_jitdump((*dso)->path))
      follow_jitdump(*objects, **dso);
    return {};
  }

  /// Adds one stack to several events, and interns it once. The evsel at index `i` gets the sample's count
  /// with `periods[i]`, unless that is 0. Adds nothing if it fails or throws.
  Status add_to_evsels(const Sample& sample, std::span<const std::int64_t> periods) {
    if (periods.size() > evsels_.size()) return {ErrorCode::invalid, "there are more periods than events"};
    return detail::add_to_events(*state_, sample, periods);
  }

  /// For samples that the host has lost.
  void add_lost_samples(std::uint64_t count) { state_->writer.add_lost_samples(count); }

  /// For a process that has ended. Its samples stay.
  void remove_mappings(std::int32_t pid) { state_->interner.maps().remove(pid); }

  /// Interns the stack of `sample`, whose context selects the mappings and the mode. The id stays good
  /// through decay, merge and reset. Interning the same again gives the same id; release it once for each
  /// time.
  Result<InternedId> intern_stack(const Sample& sample) {
    const detail::Budget::Scope scope = state_->writer.within_cap();
    detail::EvselTraits traits;
    detail::InternedSample interned;
    PERFHIST_TRY(detail::intern_sample(*state_, sample, traits, interned));
    if (interned.stack == detail::kNoId) return is_full();
    return pin(detail::Pins::Pin::of(interned.stack, traits.has_callchains));
  }

  Result<InternedId> intern_context(const Context& context) {
    PERFHIST_TRY(detail::check({.context = context}));
    const detail::Budget::Scope scope = state_->writer.within_cap();
    const detail::ContextId id = state_->interner.intern_context(context, 0);
    if (id == detail::kNoId) return is_full();
    return pin(detail::Pins::Pin::of(id, context.pid));
  }

  /// Samples that were added with the id stay.
  Status release(InternedId id) { return state_->pins.release(id); }

  /// Counts and periods are in units of 1/`scale()`, which is 1 until the evlist decays.
  std::int64_t scale() const { return state_->writer.scale(); }

  /// What a user should know, such as that a binary was rebuilt. Reading and snapshots append to the list,
  /// and a warning keeps its index and its address.
  const std::deque<std::string>& warnings() const { return state_->warnings.texts(); }

  /// Appends one of the host's own, unless the list has it.
  void add_warning(std::string_view text) { state_->warnings.add({.subject = std::string(text)}); }

  /// The bits of `dimension` that it keeps of each sample.
  std::uint32_t kept() const { return state_->retention.kept(); }
  /// How many threads each step of a call may use.
  std::uint32_t max_threads() const { return std::max(state_->max_threads, 1U); }

  /// As reported by recordings, rings and the host.
  std::uint64_t lost_samples() const { return state_->writer.lost_samples(); }

  /// The memory held for samples. Symbol tables are not counted.
  std::size_t bytes() const {
    return state_->writer.budget().bytes() + state_->interner.bytes() + state_->pins.bytes();
  }

  /// The time log has every sample from this time on. It is 0 until the log drops any.
  std::uint64_t logged_from() const { return state_->writer.log().logged_from(); }

  /// These two are what the library's symbolizer holds: for a shared cache, on behalf of all its evlists.
  std::size_t symbol_bytes() const { return usage().bytes; }
  std::size_t nr_descriptors() const { return usage().nr_descriptors; }

  /// How many samples have gone to an `[overflow]` row, since the start.
  std::uint64_t overflowed_samples() const { return state_->writer.overflowed_samples(); }

 private:
  friend struct detail::Access;
  InternedId pin(const detail::Pins::Pin& wanted) {
    const InternedId id = state_->pins.pin(wanted);
    state_->writer.budget().set_other_bytes(state_->interner.bytes() + state_->pins.bytes());
    return id;
  }

  void follow_jitdump(detail::ObjectSource& objects, const Dso& dump) {
    Result<std::unique_ptr<detail::CodeLog>> log = objects.open_code_log(dump, {});
    if (!log.ok()) return state_->warnings.add({detail::WarningKind::unusable_file, log.status().message()});
    state_->interner.maps().follow(dump.pid, *std::move(log));
  }

  detail::ObjectSource::Usage usage() const {
    const detail::ObjectSource* objects = state_->resolver.objects();
    return objects != nullptr ? objects->usage() : detail::ObjectSource::Usage();
  }

  static Status is_full() {
    return {ErrorCode::limit, "the evlist is at its memory cap; add the sample with no id"};
  }

  std::unique_ptr<detail::EvlistState> state_;
  std::deque<Evsel> evsels_;
};

}  // namespace PERFHIST_NAMESPACE
