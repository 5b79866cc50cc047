#pragma once
#include <optional>

#include "analysis/base/diff_of.hpp"
#include "write/model/hists_view.hpp"

namespace PERFHIST_NAMESPACE::write {

/// The entries of one event, or of a group of events side by side. A group shows its leader's callchains, and
/// is sorted by the member that the settings name.
class Listing {
 public:
  Listing(const HistsView& view, std::span<Evsel* const> members);

  /// The event's or group's name as perf writes it, such as `anon group { a, b }`.
  const std::string& name() const { return name_; }
  const std::string& unit(std::uint32_t member) const { return units_[member]; }
  std::uint32_t nr_members() const { return group_ ? group_->nr_sides() : 1; }
  const Hists& hists(std::uint32_t member = 0) const { return group_ ? group_->side(member) : *lone_; }
  std::uint32_t size() const { return group_ ? group_->size() : lone_->size(); }
  HistPlace place(std::uint32_t entry) const { return group_ ? group_->place(entry) : lone_->place(entry); }

  /// The samples of all members, or only the visible ones, in whole units.
  Weight total(bool only_visible) const;

  /// The entry's index in the hists of a member, or `kNone` if that lacks it.
  std::uint32_t index_in(std::uint32_t member, std::uint32_t entry) const {
    return group_ ? group_->value(entry, member).index : entry;
  }
  /// The leader's period of the entry, with children if they are counted.
  std::int64_t period(std::uint32_t entry) const {
    const std::uint32_t index = index_in(0, entry);
    return index != kNone ? hists().entry(index).children.period : 0;
  }
  /// For `KeyType::per_sample`, the number is multiplied by the entry's sample count.
  HistKey key(std::uint32_t entry, std::uint32_t key, KeyType type = KeyType::text) const;
  std::optional<Callchain> callchain(std::uint32_t entry, const CallchainOptions& options) const;

 private:
  std::string name_;
  std::vector<std::string> units_;
  std::optional<Hists> lone_;
  std::optional<DiffOf<Hists>> group_;
};

/// Splits the events into tables. `grouping` is --group or --no-group, if one was given.
std::vector<Events> tables_of(Evlist& evlist, const Events& events, std::optional<bool> grouping);

}  // namespace PERFHIST_NAMESPACE::write
