#include "analysis/requests/items.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <tuple>
#include <unordered_map>

#include "perfhist/detail/view/alternatives.hpp"

namespace PERFHIST_NAMESPACE::requests {
namespace {

/// The filters of a view that are for whole requests.
class RequestFilters {
 public:
  RequestFilters(const RequestIndex& index, const ItemChoice& choice) : index_(index) {
    std::vector<TimeWindows::Window> windows;
    for (const Filter& filter : choice.options.view.filters) {
      if (filter.kind == FilterKind::window) windows.emplace_back(filter.min, filter.max);
      if (filter.kind != FilterKind::label || !choice.span_keys.contains(filter.key)) continue;
      filter.text ? by_key_[filter.key].add(*filter.text) : by_key_[filter.key].add(filter.min, filter.max);
    }
    if (!windows.empty()) windows_.emplace(std::move(windows));
  }

  /// A request passes a filter if one of its spans does.
  bool shows(const RequestIndex::Request& request) {
    if (windows_ && !windows_->overlaps(request.start, std::max(request.start + 1, request.end) - 1))
      return false;
    return std::ranges::all_of(by_key_, [&](const auto& wanted) {
      return std::ranges::any_of(index_.members_of(request), [&](std::uint32_t span) {
        list_labels(index_, span, labels_);
        return std::ranges::any_of(labels_, [&](const Label& label) {
          return label.key == wanted.first &&
                 (label.text ? wanted.second.has(*label.text) : wanted.second.has(label.number));
        });
      });
    });
  }

 private:
  const RequestIndex& index_;
  std::optional<TimeWindows> windows_;
  std::map<std::string_view, Alternatives> by_key_;
  std::vector<Label> labels_;
};

}  // namespace

std::vector<NamedItems> choose_items(const RequestIndex& index, const ItemChoice& choice,
                                     std::uint64_t& nr_outside) {
  std::vector<NamedItems> groups;
  std::array<std::unordered_map<std::string_view, std::size_t>, 2>
      by_name;  // Of requests, and of inner spans.
  const auto add = [&](std::uint32_t span, std::uint64_t start, std::uint64_t end,
                       const RequestIndex::Request& request, bool is_inner) {
    const std::string_view name = index.spans()[span].name();
    if (choice.options.name && name != *choice.options.name) return;
    const bool is_sampled = start <= choice.sampled.end && end >= choice.sampled.start;
    if (choice.is_of_a_recording && !is_sampled) return static_cast<void>(nr_outside += is_inner ? 0 : 1);
    const auto [found, is_new] = by_name[is_inner ? 1 : 0].try_emplace(name, groups.size());
    if (is_new) groups.push_back({name, is_inner});
    groups[found->second].items.push_back(
        {start, end, span, end < index.complete_from(),
         is_sampled && (start >= index.complete_from() || request.has_kept_samples)});
    groups[found->second].total += static_cast<double>(end - start);
  };
  RequestFilters filters(index, choice);
  for (const RequestIndex::Request& request : index.requests()) {
    if (index.has_expired(request) || !filters.shows(request)) continue;
    const std::span<const std::uint32_t> members = index.members_of(request);
    add(members[0], request.start, request.end, request, false);
    for (const std::uint32_t id : members.subspan(1)) {
      const RequestIndex::Entry& span = index.spans()[id];
      // One that only goes on with its request, or that calls itself, is no part of its own.
      if (span.name() != index.head_of(request).name() &&
          (span.parent == kNone || index.spans()[span.parent].name() != span.name()))
        add(id, span.head.start, span.head.end, request, true);
    }
  }
  std::ranges::sort(groups, {}, [](const NamedItems& group) {
    return std::tuple(group.is_inner, -group.total, group.name);
  });
  return groups;
}

}  // namespace PERFHIST_NAMESPACE::requests
