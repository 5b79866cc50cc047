// Spans make no rows. A snapshot that needs them is made from a passing copy of the evlist, whose rows have
// their labels, so no view or writer has to know of spans.
#pragma once
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "perfhist/detail/evlist/evlist_state.hpp"
#include "perfhist/detail/view/span_labels.hpp"
#include "perfhist/evlist.hpp"
#include "perfhist/view.hpp"

namespace PERFHIST_NAMESPACE::detail {

/// Which labels of spans a copy should have.
struct WantedLabels {
  enum class More : std::uint8_t { none, with_few_values, all };

  /// For the view's filters, and for the keys of `sort`.
  explicit WantedLabels(const ViewOptions& view, std::string_view sort = {}, More others = More::none);
  void add_sort(std::string_view sort);

  /// A page lets its reader choose by a label that has no more values than this.
  static constexpr std::size_t kFewValues = 50;

  LabelKeys keys;  ///< These must be there.
  More more;       ///< These are left out if only the rows, and not the time log, have all of the view.
  bool has_window;
  Table table;
};

/// It shares the original's symbolizer, and must not outlast it.
class EvlistCopy {
 public:
  /// Null if the original serves as it is. What the time log lacks of a row has no labels, and once the
  /// evlist has decayed it is left out.
  static Result<std::unique_ptr<EvlistCopy>> with_span_labels(std::span<Evsel* const> events,
                                                              const WantedLabels& wanted);

  /// Only the samples and frames that `view` shows. How frames are named is left to the view of the copy.
  static Result<std::unique_ptr<EvlistCopy>> of_view(std::span<Evsel* const> events, ViewOptions view);

  /// Its events are in the order in which they were given.
  Evlist& evlist() { return evlist_; }
  /// Gives the original the warnings that the copy has gained.
  void hand_back_warnings() { from_.warnings.add_all(Access::state(evlist_).warnings); }

 private:
  EvlistCopy(std::span<Evsel* const> events, std::uint32_t more_dimensions);

  EvlistState& from_;
  Evlist evlist_;
};

std::vector<Evsel*> evsels_of(Evlist& evlist);

/// The keys of the labels that have few values, fewest first. A thread's state and its waker are not among
/// them.
std::vector<std::string> keys_with_few_values(const Evsel& evsel);

/// Returns `make(evsel)`, which gets the event of a copy if that is needed.
template <typename Make>
auto with_span_labels(Evsel& evsel, const WantedLabels& wanted, const Make& make) -> decltype(make(evsel)) {
  Evsel* const one = &evsel;
  const Result<std::unique_ptr<EvlistCopy>> copy = EvlistCopy::with_span_labels({&one, 1}, wanted);
  if (!copy.ok()) return copy.status();
  if (*copy == nullptr) return make(evsel);
  auto result = make((*copy)->evlist().evsel(0));
  (*copy)->hand_back_warnings();
  return result;
}

}  // namespace PERFHIST_NAMESPACE::detail

#ifndef PERFHIST_COMPILED
#include "perfhist/detail/port/evlist_copy.ipp"
#endif
