#include "analysis/waits/derived_event.hpp"

#include <array>

#include "perfhist/detail/evlist/table_merge.hpp"
#include "perfhist/detail/port/evsel_matcher.hpp"
#include "perfhist/detail/view/window_rows.hpp"

namespace PERFHIST_NAMESPACE::waits {

using namespace detail;

Status check_wall(const Evlist& into, const Evsel& wall, std::string_view user) {
  const EvlistState& from = Access::state(wall);
  if (&from == &Access::state(into))
    return {ErrorCode::invalid, std::string(user) + " goes into another evlist than that of its wall time"};
  PERFHIST_TRY(from.retention.require(dimension::thread | dimension::labels, user));
  PERFHIST_TRY(check_logged(from, kUntimed, user));
  return check_mergeable(Access::state(into).retention, from.retention);
}

void for_each_span(const Evsel& wall, std::uint64_t start,
                   const std::function<void(const WaitGraph::Span&)>& visit) {
  const EvlistState& state = Access::state(wall);
  const Tables& tables = state.store.tables();
  const EvselRows& event = Access::rows(wall);
  std::vector<std::optional<WaitGraph::Span>> by_context(tables.contexts.size());
  const TimeWindows logged({{start, kUntimed}});
  for_each_logged(state, event, logged, [&](const LoggedSample& sample) {
    if (sample.weight.period <= 0) return;
    const ContextId context = event[Table::samples][sample.row].context;
    std::optional<WaitGraph::Span>& span = by_context[to_index(context)];
    if (!span) {
      span = {
          .tid = tables.contexts[context].tid,
          .state = tables.contexts[context].is_overflow ? ThreadState::unknown : state_of(tables, context),
          .waker = waker_of(tables, context)};
    }
    span->start = sample.time;
    span->end = last_moment(sample.time, sample.weight, true) + 1;
    span->row = to_index(sample.row);
    span->stack = event[Table::samples][sample.row].stack;
    visit(*span);
  });
}

DerivedEvent::DerivedEvent(Evlist& into, const Evsel& wall, std::string_view name, bool has_spans)
    : state_(Access::state(into)),
      evsel_(EvselMatcher(into).match(name, "nanoseconds")),
      rows_(Access::rows(wall)[Table::samples]),
      importer_(Access::state(wall).store, state_.store, state_.retention, false),
      imported_(rows_.size()) {
  EvselTraits traits = Access::rows(wall).traits;
  traits.has_spans = has_spans;
  traits.has_wakeups = false;
  Access::rows(evsel_).traits.include(traits);
  include_facts(state_, Access::state(wall));
  state_.writer.add_losses_of(Access::state(wall).writer);
  state_.gaps.include(Access::state(wall).gaps);
}

void DerivedEvent::add(std::uint32_t row, std::uint64_t time, std::uint64_t period,
                       std::optional<Waker> ending) {
  if (has_overflowed_) return;
  const Budget::Scope scope = state_.writer.within_cap();
  Imported& known = imported_[row];
  if (known.stack == kNoId || known.ending != ending) {
    const StackId stack = importer_.stack(rows_[RowId{row}].stack);
    known = {ending && stack != kNoId ? with_ending(stack, *ending) : stack, ending};
  }
  const InternedSample sample{time,
                              importer_.context(rows_[RowId{row}].context),
                              known.stack,
                              {1, static_cast<std::int64_t>(period)}};
  EvselRows& event = Access::rows(evsel_);
  has_overflowed_ = !state_.writer.add(event, state_.writer.reserve(event, sample), sample);
}

StackId DerivedEvent::with_ending(StackId stack, Waker ending) {
  constexpr std::array kNames = {"[waker not recorded]", "", "[timer]", "[device]", "[interrupt]",
                                 "[never woken]"};
  Store& store = state_.store;
  const StringId name = store.intern(kNames.at(static_cast<std::size_t>(ending)));
  std::vector<LocationId> frames = {
      store.intern(Location(kUnknownDso, 0, Mode::kernel, store.intern(Source{.function = name})))};
  if (!state_.retention.keeps(dimension::callchain))
    return store.intern(Stack{StackKind::leaf_and_chain, frames});
  const Stack old = store.tables().stack(stack);
  const bool repeats_leaf = old.kind == StackKind::leaf_and_chain && old.ids.size() > 1;
  frames.insert(frames.end(), old.ids.begin() + (repeats_leaf ? 1 : 0), old.ids.end());
  return store.intern(Stack{StackKind::chain, frames});
}

Result<Evsel*> DerivedEvent::result() const {
  if (has_overflowed_) return total_overflows();
  return &evsel_;
}

}  // namespace PERFHIST_NAMESPACE::waits
