#pragma once
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "report/model/hists_view.hpp"

namespace PERFHIST_NAMESPACE::report {

/// The entries of one event, or of a group of events side by side. A group shows its leader's callchains, and
/// is sorted by the member at index `order`.
class Listing {
 public:
  Listing(const HistsView& view, std::span<const Event> members, std::uint32_t order = 0);

  /// The event's or group's name as perf writes it, such as `anon group { a, b }`.
  const std::string& name() const { return name_; }
  std::uint32_t nr_members() const { return group_ ? group_->nr_sides() : 1; }
  const Hists& hists(std::uint32_t member = 0) const { return group_ ? group_->side(member) : *lone_; }

  std::uint32_t size() const { return group_ ? group_->size() : lone_->info().nr_entries; }
  ph_hist_entry entry(std::uint32_t index) const {
    return group_ ? group_->entry(index) : lone_->entry(index);
  }
  /// All zeros for a member that lacks the entry.
  ph_hist_value value(std::uint32_t entry, std::uint32_t member = 0) const;
  /// If `described` is of type PH_KEY_PER_SAMPLE, the number is multiplied by the entry's sample count.
  ph_hist_key key(std::uint32_t entry, const ph_sort_key& described, std::uint32_t key) const;
  std::optional<Callchain> callchain(std::uint32_t entry, const ph_callchain_opts& opts) const;

 private:
  std::uint32_t index_in(std::uint32_t member, std::uint32_t entry) const {
    return group_ ? group_->value(entry, member).index : entry;
  }

  std::string name_;
  std::optional<Hists> lone_;
  std::optional<Diff<Hists>> group_;
};

/// Splits the events into tables. `grouping` is --group or --no-group, if one was given.
std::vector<std::vector<Event>> tables_of(Evlist& evlist, std::span<const Event> events,
                                          std::optional<bool> grouping);

}  // namespace PERFHIST_NAMESPACE::report
