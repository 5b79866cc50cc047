#pragma once
// The model of hists: every frame of every row is keyed anew, and entries hold copies of their chains.
#include <set>

#include "naive_rows.hpp"

namespace model {

struct NaiveEntry {
  Entry entry;
  std::map<Frames, Tally> chains;  ///< In the hists' order.
  std::int64_t nr_rows = 0;
};

inline Key text_key(const std::string& text) { return {.unknown = text.empty(), .text = text}; }

inline Key label_key(const Context& context, const std::string& label) {
  if (context.text_labels.contains(label)) return {.text = context.text_labels.at(label)};
  if (!context.number_labels.contains(label)) return {.unknown = true};
  const std::int64_t number = context.number_labels.at(label);
  return {.number = number, .text = std::to_string(number)};
}

inline Key key_of(const std::string& name, const Row& row, const Frame& frame) {
  if (name == "comm") return text_key(row.context.comm);
  if (name == "pid" || name == "tid") return {.number = row.context.tid};
  if (name == "tgid") return {.number = row.context.pid};
  if (name == "cpu") return {.number = row.context.cpu};
  if (name == "time") return {.number = static_cast<std::int64_t>(row.time)};
  if (name == "parent") return text_key(row.parent);
  if (name == "dso") return text_key(frame.dso);
  if (name == "symbol") {
    return frame.function.empty() ? Key{.unknown = true, .address = frame.address} : text_key(frame.function);
  }
  if (name.starts_with("label:")) return label_key(row.context, name.substr(name.find(':') + 1));
  throw std::invalid_argument(name);
}

inline void add_self(Entry& entry, const Row& row) {
  entry.self += row.tally;
  if (row.context.mode == PH_MODE_KERNEL) entry.sys += row.tally.period;
  if (row.context.mode == PH_MODE_USER) entry.us += row.tally.period;
  if (row.context.mode == PH_MODE_GUEST_KERNEL) entry.guest_sys += row.tally.period;
  if (row.context.mode == PH_MODE_GUEST_USER) entry.guest_us += row.tally.period;
}

/// Entries are shown in ascending order of this.
inline std::vector<Key> rank_of(const Entry& entry, const HistsOptions& options) {
  const std::map<std::string, std::int64_t> figures = {{"overhead_children", entry.children.period},
                                                       {"overhead", entry.self.period},
                                                       {"overhead_sys", entry.sys},
                                                       {"overhead_us", entry.us},
                                                       {"overhead_guest_sys", entry.guest_sys},
                                                       {"overhead_guest_us", entry.guest_us},
                                                       {"sample", entry.self.count},
                                                       {"period", entry.self.period}};
  std::vector<std::string> criteria = options.order;
  criteria.insert(criteria.end(), {"overhead_children", "overhead"});
  criteria.insert(criteria.end(), options.sort.begin(), options.sort.end());

  std::vector<Key> rank;
  for (const std::string& name : criteria) {
    const auto column = std::find(options.sort.begin(), options.sort.end(), name) - options.sort.begin();
    if (!figures.contains(name) && column >= std::ssize(entry.keys)) continue;  // A key of a lower level.
    rank.push_back(figures.contains(name) ? Key{.number = -std::abs(figures.at(name))}
                                          : entry.keys.at(static_cast<std::size_t>(column)));
  }
  return rank;
}

inline std::vector<Key> first_keys(std::vector<Key> keys, std::size_t count) {
  keys.resize(count);
  return keys;
}

using EntriesByKeys = std::map<std::vector<Key>, NaiveEntry>;

/// Depth first: an entry ranks by its ancestors, then by itself.
inline std::vector<NaiveEntry> in_output_order(const EntriesByKeys& entries, const HistsOptions& options) {
  std::map<std::vector<std::vector<Key>>, NaiveEntry> ranked;
  for (const auto& [keys, found] : entries) {
    std::vector<std::vector<Key>> ranks;
    for (std::uint32_t level = 0; level < found.entry.level; ++level) {
      ranks.push_back(rank_of(entries.at(first_keys(keys, options.level_ends[level])).entry, options));
    }
    ranks.push_back(rank_of(found.entry, options));
    ranked[ranks] = found;
  }
  std::vector<NaiveEntry> ordered;
  std::vector<std::uint32_t> ancestors;
  for (auto& [rank, found] : ranked) {
    ancestors.resize(found.entry.level);
    for (const std::uint32_t ancestor : ancestors) ++ordered[ancestor].entry.nr_descendants;
    if (!ancestors.empty()) {
      found.entry.parent = ancestors.back();
      ++ordered[ancestors.back()].entry.nr_children;
    }
    ancestors.push_back(static_cast<std::uint32_t>(ordered.size()));
    ordered.push_back(found);
  }
  return ordered;
}

/// Adds a row to the entries of one level, which is a flat hists by the first `nr_keys` keys.
inline void add_row(EntriesByKeys& entries, const Row& row, const HistsOptions& options, std::uint32_t level,
                    std::size_t nr_keys) {
  std::set<std::vector<Key>> visited;
  const auto visit = [&](const Frame& frame, const Frames& chain) -> Entry& {
    std::vector<Key> keys(nr_keys);
    for (std::size_t i = 0; i < nr_keys; ++i) keys[i] = key_of(options.sort[i], row, frame);
    NaiveEntry& found = entries[keys];
    if (visited.insert(keys).second) {
      found.entry.keys = keys;
      found.entry.level = level;
      found.entry.children += row.tally;
      if (row.has_chain && nr_keys == options.sort.size())
        found.chains[keyed(chain, options.view)] += row.tally;
      ++found.nr_rows;
    }
    return found.entry;
  };
  const Frames chain = options.callee ? row.frames : reversed(row.frames);
  if (row.is_visible) add_self(visit(row.frames[0], chain), row);
  if (!options.children || row.hidden) return;
  for (auto frame = chain.begin(); frame != chain.end(); ++frame) {
    if (is_shown(options.view, *frame)) visit(*frame, {frame, chain.end()});
  }
}

/// In output order.
inline std::vector<NaiveEntry> naive_entries(const std::vector<Row>& rows, const HistsOptions& options) {
  const auto level_ends = options.level_ends.empty() ? std::vector{options.sort.size()} : options.level_ends;
  EntriesByKeys entries;
  for (std::uint32_t level = 0; level < level_ends.size(); ++level) {
    for (const Row& row : rows) add_row(entries, row, options, level, level_ends[level]);
  }
  return in_output_order(entries, options);
}

}  // namespace model
