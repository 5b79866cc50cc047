#pragma once
#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "perfhist/detail/base/compiled.hpp"
#include "perfhist/detail/base/path_tail.hpp"
#include "perfhist/detail/base/units.hpp"
#include "perfhist/detail/snapshot/change_tree.hpp"
#include "perfhist/detail/snapshot/join.hpp"
#include "perfhist/diff.hpp"

namespace PERFHIST_NAMESPACE {

namespace detail {

inline bool have_same_shape(const HistsData& a, const HistsData& b) {
  const auto same_key = [](const BoundKey& x, const BoundKey& y) {
    return x.name == y.name && x.level == y.level;
  };
  return std::equal(a.grouping.keys.begin(), a.grouping.keys.end(), b.grouping.keys.begin(),
                    b.grouping.keys.end(), same_key) &&
         a.options.children == b.options.children && a.options.callchains == b.options.callchains &&
         a.options.chain_order == b.options.chain_order &&
         a.options.view.frame_key == b.options.view.frame_key && a.naming.by_name == b.naming.by_name &&
         a.naming.has_stable_names == b.naming.has_stable_names;
}

inline PairingKey identity_of(const HistsData& data, EntryId id) {
  const EntryRecord& entry = data.entries[id];
  PairingKey identity;
  for (const BoundKey& key : data.grouping.keys) {
    if (key.level != entry.level) continue;
    const KeyValue value = data.value(data.tables, entry, key);
    identity.add(data.tables.strings[value.text]).add(value.number);
    identity.add(data.tables.strings[value.owner]).add(value.detail);
    // Formats differ in whether they know a frame's mode, and whether `[unknown]` is a name.
    if (!data.naming.by_name) identity.add(value.unknown).add(static_cast<std::uint64_t>(value.mode));
  }
  return identity;
}

/// The source paths of an entry's keys, or nothing if it has none.
inline std::string paths_of(const HistsData& data, EntryId id) {
  std::string paths;
  for (const BoundKey& key : data.grouping.keys) {
    if (key.level == data.entries[id].level)
      paths += data.tables.strings[data.value(data.tables, data.entries[id], key).path];
  }
  return paths;
}

/// The identities that some side has with several source paths, and how many of their last parts they pair
/// by. Others pair whatever their paths, as two builds may have been made in different folders.
inline std::map<std::string, std::size_t> ambiguous_identities(std::span<const Hists> sides) {
  std::map<std::string, std::size_t> ambiguous;
  for (const Hists& hists : sides) {
    const HistsData& data = Access::data(hists);
    std::map<std::string, std::set<std::string>> paths;
    for (std::uint32_t index = 0; index < hists.size(); ++index) {
      const EntryId id = Access::entry_id(hists, index);
      if (std::string own = paths_of(data, id); !own.empty() || data.naming.by_name)
        paths[identity_of(data, id).bytes()].insert(std::move(own));
    }
    for (const auto& [identity, alike] : paths) {
      if (alike.size() < 2) continue;
      ambiguous[identity] =
          std::max(ambiguous[identity], data.naming.by_name ? nr_telling_parts(alike) : SIZE_MAX);
    }
  }
  return ambiguous;
}

inline std::optional<double> result_of(const DiffOptions& options, const DiffValue& baseline,
                                       double baseline_period, const DiffValue& value, double period) {
  if (options.compute == DiffCompute::share) return value.share;
  if (!baseline.is_present() && !value.is_present()) return std::nullopt;
  if (options.compute <= DiffCompute::delta) return value.share - baseline.share;
  if (baseline.period == 0) return std::nullopt;
  if (options.compute == DiffCompute::ratio) return period / baseline_period;
  return period * static_cast<double>(options.weight) -
         baseline_period * static_cast<double>(options.baseline_weight);
}

/// What entries are sorted by, ascending: the chosen side's result, the baseline's share, and then the other
/// sides' results.
inline std::vector<double> rank_of(const DiffOptions& options, const std::vector<DiffValue>& values) {
  const auto rank = [&](std::size_t side) {
    if (side == 0) return -std::abs(values[0].share);
    if (!values[side].result) return std::numeric_limits<double>::infinity();
    const bool by_magnitude =
        options.compute == DiffCompute::delta_abs || options.compute == DiffCompute::share;
    return -(by_magnitude ? std::abs(*values[side].result) : *values[side].result);
  };
  std::vector<double> ranks{rank(options.order)};
  for (std::size_t side = 0; side < values.size(); ++side) ranks.push_back(rank(side));
  // In an event group, rows that tie keep the leader's order.
  if (options.compute == DiffCompute::share) ranks.push_back(values[0].index);
  return ranks;
}

/// For each side, what turns its periods into the finest of the sides' units. Shares need none.
inline Result<std::vector<double>> unit_factors(std::span<const Hists> sides, DiffCompute compute) {
  std::vector<double> factors(sides.size(), 1);
  if (compute != DiffCompute::ratio && compute != DiffCompute::wdiff) return factors;
  std::string_view finest = Access::data(sides[0]).unit;
  for (const Hists& side : sides) {
    const std::string& unit = Access::data(side).unit;
    const std::optional<std::string_view> finer = finer_unit(finest, unit);
    if (!finer) {
      return Status{ErrorCode::invalid, "periods in " + std::string(finest) + " and in " + unit +
                                            " cannot be compared, but their shares can"};
    }
    finest = *finer;
  }
  for (std::size_t side = 0; side < sides.size(); ++side)
    factors[side] = static_cast<double>(unit_ratio(Access::data(sides[side]).unit, finest));
  return factors;
}

inline void join_entries(Join& join, const Hists& hists, std::size_t side,
                         const std::map<std::string, std::size_t>& ambiguous) {
  std::vector<Join::Node*> nodes;
  for (std::uint32_t index = 0; index < hists.size(); ++index) {
    const HistEntry entry = hists.entry(index);
    const std::uint32_t parent = hists.place(index).parent;
    PairingKey identity = identity_of(Access::data(hists), Access::entry_id(hists, index));
    if (const auto found = ambiguous.find(identity.bytes()); found != ambiguous.end())
      identity.add(path_tail(paths_of(Access::data(hists), Access::entry_id(hists, index)), found->second));
    nodes.push_back(&join.add(parent == kNone ? join.root() : *nodes[parent], identity.bytes(), side,
                              {index, entry.children.period, hists.totals().share(entry.children.period)},
                              hists.totals().share(entry.self.period)));
  }
}

}  // namespace detail

PERFHIST_FUNCTION Result<Diff> create_diff(std::span<const Hists* const> given, const DiffOptions& options) {
  using namespace detail;
  std::vector<Hists> sides;
  for (const Hists* side : given) sides.push_back(*side);
  PERFHIST_TRY(Join::check_sides(sides.size()));
  if (options.order >= sides.size())
    return Status{ErrorCode::invalid, "the side to order by is out of range"};
  const Result<std::vector<double>> factors = unit_factors(sides, options.compute);
  PERFHIST_TRY(factors.status());
  Join join(sides.size());
  const std::map<std::string, std::size_t> ambiguous = ambiguous_identities(sides);
  for (std::size_t side = 0; side < sides.size(); ++side) {
    if (!have_same_shape(Access::data(sides[0]), Access::data(sides[side]))) {
      return Status{ErrorCode::invalid,
                    "the sides of a diff must have the same keys, levels, children, callchains, chain order, "
                    "frame key and by_name"};
    }
    join_entries(join, sides[side], side, ambiguous);
  }
  for (Join::Node& node : join.nodes()) {
    const auto period = [&](std::size_t side) {
      return (*factors)[side] * static_cast<double>(node.values[side].period) /
             static_cast<double>(sides[side].totals().scale);
    };
    for (std::size_t side = options.compute == DiffCompute::share ? 0 : 1; side < sides.size(); ++side) {
      node.values[side].exact_result = node.values[side].result =
          result_of(options, node.values[0], period(0), node.values[side], period(side));
    }
  }
  JoinResult result = join.list(
      [&](const std::vector<DiffValue>& values) { return rank_of(options, values); },
      [&](const std::vector<DiffValue>& values) {
        const auto is_present = [](const DiffValue& value) { return value.is_present(); };
        return !options.baseline_only ||
               (values[0].is_present() && std::any_of(values.begin() + 1, values.end(), is_present));
      });
  return Access::make<Diff>(std::move(result), std::move(sides));
}

PERFHIST_FUNCTION Result<Callchain> create_callchain(const Diff& diff, std::uint32_t entry,
                                                     std::uint32_t side, const CallchainOptions& options) {
  using namespace detail;
  if (diff.hists().empty()) return Status{ErrorCode::not_kept, "only a diff of hists has callchains"};
  if (side >= diff.nr_sides())
    return Status{ErrorCode::invalid, "side " + std::to_string(side) + " is out of range"};
  PERFHIST_TRY(check_callchain(diff.hists()[0], entry, diff.size(), options));
  if (options.mode != CallchainMode::graph)
    return Status{ErrorCode::invalid, "a tree of changes must be a graph"};
  const Hists &baseline = diff.hists()[0], &changed = diff.hists()[side];
  ChangeTreeBuilder builder(Access::data(baseline), Access::data(changed), options);
  const DiffValue& value = diff.value(entry, side);
  return Access::make<Callchain>(changed, baseline, builder.build(diff.value(entry, 0).index, value.index),
                                 value.is_present() ? changed.faded(value.index) : Weight());
}

}  // namespace PERFHIST_NAMESPACE
