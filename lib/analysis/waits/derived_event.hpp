#pragma once
#include <cstdint>
#include <functional>
#include <optional>
#include <string_view>
#include <vector>

#include "analysis/waits/wait_graph.hpp"
#include "perfhist/detail/evlist/evlist_state.hpp"
#include "perfhist/detail/ingest/importer.hpp"
#include "perfhist/evlist.hpp"

namespace PERFHIST_NAMESPACE::waits {

/// Fails unless the evlist of `wall` keeps what an event that is made of it needs. `user` names that event.
Status check_wall(const Evlist& into, const Evsel& wall, std::string_view user);

/// Visits the spans of the log from `start` on. `Span::row` is the id of the row.
void for_each_span(const Evsel& wall, std::uint64_t start,
                   const std::function<void(const WaitGraph::Span&)>& visit);
/// The same, for the time that the log has in full.
inline void for_each_span(const Evsel& wall, const std::function<void(const WaitGraph::Span&)>& visit) {
  for_each_span(wall, detail::Access::state(wall).writer.log().logged_from(), visit);
}

/// An event in nanoseconds whose samples have the contexts and stacks of rows of another evlist's wall time.
class DerivedEvent {
 public:
  DerivedEvent(Evlist& into, const Evsel& wall, std::string_view name, bool has_spans);

  /// With an `ending`, the stack gets an innermost frame that names it. After a failure, it adds no more.
  void add(std::uint32_t row, std::uint64_t time, std::uint64_t period, std::optional<Waker> ending = {});
  Result<Evsel*> result() const;

 private:
  struct Imported {
    detail::StackId stack = detail::kNoId;
    std::optional<Waker> ending = {};
  };

  detail::StackId with_ending(detail::StackId stack, Waker ending);

  detail::EvlistState& state_;
  Evsel& evsel_;
  const detail::RowTable& rows_;
  detail::Importer importer_;
  std::vector<Imported> imported_;  // By row: its latest stack.
  bool has_overflowed_ = false;
};

}  // namespace PERFHIST_NAMESPACE::waits
