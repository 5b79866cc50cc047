#pragma once
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "perfhist/detail/base/compiled.hpp"
#include "perfhist/detail/evlist/add_mapping.hpp"
#include "perfhist/detail/evlist/add_sample.hpp"
#include "perfhist/detail/evlist/evlist_state.hpp"
#include "perfhist/evlist.hpp"

namespace PERFHIST_NAMESPACE {
namespace detail {

inline InternedId pin(EvlistState& state, const Pins::Pin& wanted) {
  const InternedId id = state.pins.pin(wanted);
  state.count_other_bytes();
  return id;
}

inline ObjectSource::Usage usage_of(const EvlistState& state) {
  const ObjectSource* objects = state.resolver.objects();
  return objects != nullptr ? objects->usage() : ObjectSource::Usage();
}

inline Status at_memory_cap() {
  return {ErrorCode::limit, "the evlist is at its memory cap; add the sample with no id"};
}

}  // namespace detail

PERFHIST_FUNCTION void Evlist::DeleteState::operator()(detail::EvlistState* state) const { delete state; }

PERFHIST_FUNCTION Evlist::Evlist(const EvlistOptions& options, std::unique_ptr<Symbolizer> symbolizer)
    : state_(new detail::EvlistState(options, std::move(symbolizer))) {
  if (const detail::ObjectSource* objects = state_->resolver.objects();
      objects != nullptr && objects->knows_kernel_addresses())
    state_->interner.maps().add(detail::kWholeKernel,
                                detail::SharedDso(detail::dso_of(detail::kWholeKernel)));
}

PERFHIST_FUNCTION Evsel& Evlist::add_evsel(std::string_view name, std::string_view unit) {
  return evsels_.emplace_back(detail::Access::make<Evsel>(*state_, static_cast<std::uint32_t>(evsels_.size()),
                                                          std::string(name), std::string(unit)));
}

PERFHIST_FUNCTION Evsel& Evlist::add_evsel_of_spans(std::string_view name) {
  Evsel& evsel = add_evsel(name, "nanoseconds");
  detail::Access::rows(evsel).traits.has_spans = true;
  return evsel;
}

PERFHIST_FUNCTION Status Evlist::add_mapping(const Mapping& mapping) {
  if (mapping.start >= mapping.end) return {ErrorCode::invalid, "a mapping's end must be above its start"};
  if (mapping.mode != Mode::user && mapping.mode != Mode::kernel) {
    return {ErrorCode::invalid, "a mapping's mode must be user or kernel"};
  }
  if (mapping.build_id.find_first_not_of("0123456789abcdefABCDEF") != std::string_view::npos) {
    return {ErrorCode::invalid, "a mapping's build_id must be in hex"};
  }
  if (mapping.path.size() > kMaxNameLength) return detail::name_too_long();
  return detail::add_mapping(*state_, mapping);
}

PERFHIST_FUNCTION Status Evlist::add_to_evsels(const Sample& sample, std::span<const std::int64_t> periods) {
  if (periods.size() > evsels_.size()) return {ErrorCode::invalid, "there are more periods than events"};
  using namespace detail;
  EvlistState& state = *state_;
  if (!sample.branches.empty()) return {ErrorCode::invalid, "a sample with branches belongs to one event"};
  const Budget::Scope scope = state.writer.within_cap();
  EvselTraits traits;
  InternedSample interned;
  PERFHIST_TRY(intern_sample(state, sample, traits, interned));
  state.reserved_rows.assign(periods.size(), kNoId);
  for (std::size_t index = 0; index < periods.size(); ++index) {
    if (periods[index] == 0) continue;
    interned.weight.period = periods[index];
    EvselRows& event = state.writer.event(index);
    if (periods[index] == INT64_MIN || sample.weight.count == INT64_MIN ||
        !state.writer.has_room(event[Table::samples],
                               {std::abs(sample.weight.count), std::abs(periods[index])}))
      return total_overflows();
    state.reserved_rows[index] = state.writer.reserve(event, interned);
  }
  for (std::size_t index = 0; index < periods.size(); ++index) {
    if (periods[index] == 0) continue;
    interned.weight.period = periods[index];
    EvselRows& event = state.writer.event(index);
    event.traits.include(traits);
    if (!state.writer.add(event, state.reserved_rows[index], interned)) return total_overflows();
  }
  return {};
}

PERFHIST_FUNCTION Status Evlist::add_spans(std::span<const Span> spans) {
  constexpr std::uint32_t kNeeded = dimension::time_log | dimension::thread;
  if (!state_->retention.keeps(kNeeded)) return state_->retention.require(kNeeded, "spans");
  return state_->writer.spans()->add(spans);
}

PERFHIST_FUNCTION void Evlist::add_lost_samples(std::uint64_t count) {
  state_->writer.add_lost_samples(count);
}

PERFHIST_FUNCTION void Evlist::remove_mappings(std::int32_t pid) { state_->interner.maps().remove(pid); }

PERFHIST_FUNCTION Result<InternedId> Evlist::intern_stack(const Sample& sample) {
  const detail::Budget::Scope scope = state_->writer.within_cap();
  detail::EvselTraits traits;
  detail::InternedSample interned;
  PERFHIST_TRY(detail::intern_sample(*state_, sample, traits, interned));
  if (interned.stack == detail::kNoId) return detail::at_memory_cap();
  return pin(*state_, detail::Pins::Pin::of(interned.stack, traits.has_callchains));
}

PERFHIST_FUNCTION Result<InternedId> Evlist::intern_frame(const Frame& frame) {
  PERFHIST_TRY(detail::check(Sample{.frames = {&frame, 1}}));
  if (frame.function.empty() && frame.dso.empty())
    return Status(ErrorCode::invalid, "a frame to intern needs a function or an object");
  const detail::Budget::Scope scope = state_->writer.within_cap();
  const detail::LocationId id = state_->interner.intern_frame(frame, false);
  if (id == detail::kNoId) return detail::at_memory_cap();
  return pin(*state_, detail::Pins::Pin::of(id));
}

PERFHIST_FUNCTION Result<InternedId> Evlist::intern_context(const Context& context) {
  PERFHIST_TRY(detail::check(context));
  const detail::Budget::Scope scope = state_->writer.within_cap();
  const detail::ContextId id = state_->interner.intern_context(context, 0);
  if (id == detail::kNoId) return detail::at_memory_cap();
  return pin(*state_, detail::Pins::Pin::of(id, context.pid));
}

PERFHIST_FUNCTION Status Evlist::release(InternedId id) { return state_->pins.release(id); }

PERFHIST_FUNCTION std::int64_t Evlist::scale() const { return state_->writer.scale(); }

PERFHIST_FUNCTION const std::deque<std::string>& Evlist::warnings() const { return state_->warnings.texts(); }

PERFHIST_FUNCTION const std::deque<WarningInfo>& Evlist::warning_infos() const {
  return state_->warnings.infos();
}

PERFHIST_FUNCTION void Evlist::add_warning(std::string_view text, WarningCode code) {
  state_->warnings.add(std::string(text), {.code = code});
}

PERFHIST_FUNCTION Audience Evlist::audience() const { return state_->warnings.audience(); }

PERFHIST_FUNCTION std::uint32_t Evlist::kept() const { return state_->retention.kept(); }

PERFHIST_FUNCTION std::uint32_t Evlist::max_threads() const { return std::max(state_->max_threads, 1U); }

PERFHIST_FUNCTION std::uint64_t Evlist::lost_samples() const { return state_->writer.lost_samples(); }

PERFHIST_FUNCTION std::size_t Evlist::bytes() const {
  return state_->writer.budget().bytes() + state_->other_bytes();
}

PERFHIST_FUNCTION std::uint64_t Evlist::logged_from() const { return state_->writer.log().logged_from(); }

PERFHIST_FUNCTION std::size_t Evlist::symbol_bytes() const { return usage_of(*state_).bytes; }

PERFHIST_FUNCTION std::size_t Evlist::nr_descriptors() const { return usage_of(*state_).nr_descriptors; }

PERFHIST_FUNCTION std::uint64_t Evlist::overflowed_samples() const {
  return state_->writer.overflowed_samples();
}

}  // namespace PERFHIST_NAMESPACE
