#include "report/model/listing.hpp"

#include <algorithm>
#include <map>

namespace PERFHIST_NAMESPACE::report {

Listing::Listing(const HistsView& view, std::span<const Event> members, std::uint32_t order)
    : name_(members[0].info.name) {
  if (members.size() == 1) {
    lone_.emplace(view.create_hists(members[0].evsel));
    return;
  }
  std::vector<Hists> sides;
  name_ = *members[0].info.group != '\0' ? members[0].info.group : "anon group";
  for (const Event& member : members) {
    name_.append(sides.empty() ? " { " : ", ").append(member.info.name);
    sides.push_back(view.create_hists(member.evsel));
  }
  name_ += " }";
  if (order >= members.size()) throw Failure(PH_ERR_INVALID, "--group-sort-idx names no member of " + name_);
  const ph_diff_opts opts{.sz = sizeof opts, .compute = PH_DIFF_SHARE, .order = order};
  group_.emplace(std::move(sides), ph_hists__create_diff, &opts);
}

ph_hist_value Listing::value(std::uint32_t entry, std::uint32_t member) const {
  const std::uint32_t index = index_in(member, entry);
  return index != PH_NONE ? hists(member).value(index) : ph_hist_value{};
}

ph_hist_key Listing::key(std::uint32_t entry, const ph_sort_key& described, std::uint32_t key) const {
  const auto [source, index] =
      group_ ? group_->source(entry) : std::pair<const Hists&, std::uint32_t>(*lone_, entry);
  ph_hist_key found = source.key(index, key);
  if (described.type == PH_KEY_PER_SAMPLE) found.number *= source.value(index).count;
  return found;
}

std::optional<Callchain> Listing::callchain(std::uint32_t entry, const ph_callchain_opts& opts) const {
  const std::uint32_t index = index_in(0, entry);
  return index != PH_NONE ? std::optional(hists().callchain(index, opts)) : std::nullopt;
}

std::vector<std::vector<Event>> tables_of(Evlist& evlist, std::span<const Event> events,
                                          std::optional<bool> grouping) {
  const auto is_grouped = [](const Event& event) { return event.info.group_leader != PH_NONE; };
  if (grouping == true && !events.empty() && std::ranges::none_of(events, is_grouped))
    return {{events.begin(), events.end()}};
  std::map<std::uint32_t, std::vector<Event>> by_leader;
  for (const Event& event : events) {
    const bool stands_alone = !is_grouped(event) || grouping == false;
    by_leader[stands_alone ? event.index : event.info.group_leader] =
        stands_alone ? std::vector{event} : std::vector<Event>();
  }
  // A member with no samples still has its columns.
  for (std::uint32_t index = 0, end = evlist.info().nr_evsels; index < end && grouping != false; ++index) {
    const Event event = event_at(evlist, index);
    if (const auto group = by_leader.find(event.info.group_leader); group != by_leader.end())
      group->second.push_back(event);
  }
  std::vector<std::vector<Event>> tables;
  for (auto& [leader, members] : by_leader) tables.push_back(std::move(members));
  return tables;
}

}  // namespace PERFHIST_NAMESPACE::report
