#include "write/model/listing.hpp"

#include <fmt/format.h>

#include <map>

namespace PERFHIST_NAMESPACE::write {

Listing::Listing(const HistsView& view, std::span<Evsel* const> members) : name_(members[0]->name()) {
  for (const Evsel* member : members) units_.emplace_back(member->unit());
  if (members.size() == 1) {
    lone_.emplace(view.create_hists(*members[0]));
    return;
  }
  std::vector<Hists> sides;
  std::vector<std::string_view> names;
  for (Evsel* member : members) {
    names.push_back(member->name());
    sides.push_back(view.create_hists(*member));
  }
  const std::string& group = members[0]->group().name;
  name_ = fmt::format("{} {{ {} }}", group.empty() ? "anon group" : group, fmt::join(names, ", "));
  const std::uint32_t order = view.settings().group_order;
  if (order >= members.size()) throw UsageError("--group-sort-idx names no member of " + name_);
  group_.emplace(std::move(sides), DiffOptions{.compute = DiffCompute::share, .order = order});
}

Weight Listing::total(bool only_visible) const {
  Weight sum;
  for (std::uint32_t member = 0; member < nr_members(); ++member) {
    const Totals& totals = hists(member).totals();
    const Weight whole = unscaled(only_visible ? totals.visible : totals.all, totals.scale);
    sum = {saturated_sum(sum.count, whole.count), saturated_sum(sum.period, whole.period)};
  }
  return sum;
}

HistKey Listing::key(std::uint32_t entry, std::uint32_t key, KeyType type) const {
  const auto [source, index] =
      group_ ? group_->source(entry) : std::pair<const Hists&, std::uint32_t>(*lone_, entry);
  HistKey found = source.key(index, key);
  if (type == KeyType::per_sample) found.number *= source.entry(index).self.count;
  return found;
}

std::optional<Callchain> Listing::callchain(std::uint32_t entry, const CallchainOptions& options) const {
  const std::uint32_t index = index_in(0, entry);
  return index != kNone ? std::optional(must(create_callchain(hists(), index, options))) : std::nullopt;
}

std::vector<Events> tables_of(Evlist& evlist, const Events& events, std::optional<bool> grouping) {
  const auto is_grouped = [](const Evsel* event) { return event->group().leader != kNone; };
  if (grouping == true && !events.empty() && std::ranges::none_of(events, is_grouped)) return {events};

  std::map<std::uint32_t, Events> by_leader;
  for (Evsel* event : events) {
    const bool stands_alone = !is_grouped(event) || grouping == false;
    by_leader[stands_alone ? event->index() : event->group().leader] =
        stands_alone ? Events{event} : Events();
  }
  // A member with no samples still has its columns.
  for (std::size_t index = 0; index < evlist.nr_evsels() && grouping != false; ++index) {
    Evsel& event = evlist.evsel(index);
    if (const auto group = by_leader.find(event.group().leader); group != by_leader.end())
      group->second.push_back(&event);
  }
  std::vector<Events> tables;
  for (auto& [leader, members] : by_leader) tables.push_back(std::move(members));
  return tables;
}

}  // namespace PERFHIST_NAMESPACE::write
