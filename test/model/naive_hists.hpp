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
    rank.push_back(figures.contains(name) ? Key{.number = -std::abs(figures.at(name))}
                                          : entry.keys.at(static_cast<std::size_t>(column)));
  }
  return rank;
}

/// In output order.
inline std::vector<NaiveEntry> naive_entries(const std::vector<Row>& rows, const HistsOptions& options) {
  std::map<std::vector<Key>, NaiveEntry> entries;
  for (const Row& row : rows) {
    if (row.hidden) continue;
    std::set<std::vector<Key>> visited;
    const auto visit = [&](const Frame& frame, const Frames& chain) -> Entry& {
      std::vector<Key> keys;
      keys.reserve(options.sort.size());
      for (const std::string& name : options.sort) keys.push_back(key_of(name, row, frame));
      NaiveEntry& found = entries[keys];
      if (visited.insert(keys).second) {
        found.entry.keys = keys;
        found.entry.children += row.tally;
        if (row.has_chain) found.chains[keyed(chain, options.view)] += row.tally;
        ++found.nr_rows;
      }
      return found.entry;
    };
    const Frames chain = options.callee ? row.frames : reversed(row.frames);
    add_self(visit(row.frames[0], chain), row);
    if (!options.children) continue;
    for (auto frame = chain.begin(); frame != chain.end(); ++frame) visit(*frame, {frame, chain.end()});
  }

  std::map<std::vector<Key>, NaiveEntry> ranked;
  for (const auto& [keys, found] : entries) ranked[rank_of(found.entry, options)] = found;
  std::vector<NaiveEntry> ordered;
  ordered.reserve(ranked.size());
  for (const auto& [rank, found] : ranked) ordered.push_back(found);
  return ordered;
}

}  // namespace model
