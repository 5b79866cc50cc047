#pragma once
// The meaning of the `sort` and `order` options.
#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "perfhist/detail/view/keys/figures.hpp"
#include "perfhist/detail/view/keys/key_table.hpp"
#include "perfhist/detail/view/keys/sort_list.hpp"
#include "perfhist/hists_options.hpp"

namespace PERFHIST_NAMESPACE::detail {

struct BoundKey {
  const KeyDefinition* definition = nullptr;
  std::string name;  ///< In full, with its argument.
  std::string argument = {};
  std::uint32_t level = 0;
  std::uint32_t row_slot = 0;  ///< For a key of the whole row: its position among such keys.
};

/// One step of the output order: a figure, or else a key.
struct Criterion {
  const Figure* figure = nullptr;
  std::uint32_t key = 0;
};

struct Grouping {
  std::vector<BoundKey> keys;
  std::vector<Criterion> order;
  std::uint32_t nr_levels = 1;
  std::uint32_t nr_row_keys = 0;

  /// The position of the key with this full name, or `kNone`.
  std::uint32_t index_of(std::string_view name) const {
    const auto found =
        std::find_if(keys.begin(), keys.end(), [&](const BoundKey& key) { return key.name == name; });
    return found == keys.end() ? kNone : static_cast<std::uint32_t>(found - keys.begin());
  }
};

inline Result<BoundKey> bind_key(std::string_view spelling) {
  const Result<const KeyDefinition*> definition = find_key_definition(spelling);
  if (!definition.ok()) return definition.status();
  BoundKey key{.definition = *definition, .name = std::string((*definition)->key.name)};
  if (key.definition->takes_argument) {
    key.argument = spelling.substr(spelling.find(':') + 1);
    key.name += ":" + key.argument;
  }
  return key;
}

inline Status parse_keys(const HistsOptions& options, Grouping& grouping) {
  constexpr std::size_t kMostKeys = 64;
  const Result<std::vector<SortWord>> words = split_sort_list(options.sort);
  if (!words.ok()) return words.status();
  bool starts_level = false;
  for (const SortWord& word : *words) {
    starts_level |= !word.shares_level;
    Result<BoundKey> key = bind_key(word.text);
    if (!key.ok()) return key.status();
    if (grouping.index_of(key->name) != kNone) continue;
    if (grouping.keys.size() == kMostKeys) return {ErrorCode::limit, "more than 64 sort keys"};
    if (std::exchange(starts_level, false) && options.hierarchy && !grouping.keys.empty())
      ++grouping.nr_levels;
    key->level = grouping.nr_levels - 1;
    if (key->definition->of_row != nullptr) key->row_slot = grouping.nr_row_keys++;
    grouping.keys.push_back(*std::move(key));
  }
  return {};
}

inline Status parse_order(const HistsOptions& options, Grouping& grouping) {
  const auto add = [&](const Criterion& step) {
    const auto same = [&](const Criterion& c) { return c.figure == step.figure && c.key == step.key; };
    if (std::none_of(grouping.order.begin(), grouping.order.end(), same)) grouping.order.push_back(step);
  };
  const std::string order = options.order + (options.children ? ",overhead_children,overhead" : ",overhead");
  for (const std::string_view spelling : split_keys(order)) {
    const auto* figure = std::ranges::find(kFigures, spelling, &Figure::name);
    if (figure != kFigures.end()) {
      add({.figure = *figure});
      continue;
    }
    const Result<BoundKey> key = bind_key(spelling);
    if (!key.ok() || grouping.index_of(key->name) == kNone) {
      return {ErrorCode::invalid,
              "cannot order by '" + std::string(spelling) + "': it is no counter and none of the sort keys"};
    }
    add({.key = grouping.index_of(key->name)});
  }
  for (std::uint32_t key = 0; key < grouping.keys.size(); ++key) add({.key = key});
  return {};
}

inline Result<Grouping> parse_grouping(const HistsOptions& options) {
  Grouping grouping;
  PERFHIST_TRY(parse_keys(options, grouping));
  PERFHIST_TRY(parse_order(options, grouping));
  return grouping;
}

}  // namespace PERFHIST_NAMESPACE::detail
