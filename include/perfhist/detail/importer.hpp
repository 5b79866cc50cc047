#pragma once
#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "perfhist/detail/retention.hpp"
#include "perfhist/detail/store.hpp"

namespace perfhist::detail {

/// Copies stacks and contexts, and all that they refer to, from one store to another. Merging does this, and
/// so does freeing what has faded: the living move to a new store.
class Importer {
 public:
  /// With `keep_symbols`, resolved locations stay resolved.
  Importer(const Store& from, Store& into, const Retention& retention, bool keep_symbols)
      : from_(from),
        tables_(from.tables()),
        into_(into),
        retention_(retention),
        keep_symbols_(keep_symbols),
        sources_(tables_.sources.size(), kNone),
        locations_(tables_.locations.size(), kNone),
        contexts_(tables_.contexts.size(), kNone) {}

  ListId stack(ListId id) {
    List list = tables_.list(id);
    if (!retention_.keeps(dimension::callchain) &&
        (list.kind == ListKind::chain || list.kind == ListKind::leaf_and_chain)) {
      list = {ListKind::leaf_and_chain, list.ids.first(1)};
    }
    ids_.assign(list.ids.begin(), list.ids.end());
    const std::span<const LocationId> locations = list.locations();
    std::transform(locations.begin(), locations.end(), ids_.begin(),
                   [&](LocationId l) { return location(l); });
    return into_.intern(List{list.kind, ids_});
  }

  ContextId context(ContextId id) {
    if (contexts_[id] != kNone) return contexts_[id];
    ContextRecord record = retention_.kept_of(tables_.contexts[id]);
    record.comm = string(record.comm);
    record.labels = labels(record.labels);
    const ContextId imported = into_.intern(record);
    into_.see(imported, from_.last_seen(id));
    return contexts_[id] = imported;
  }

  LocationId location(LocationId id) { return locations_[id] != kNone ? locations_[id] : add_location(id); }

 private:
  StringId string(StringId id) { return into_.intern(tables_.strings[id]); }

  SourceId source(SourceId id) {
    if (sources_[id] != kNone) return sources_[id];
    Source copy = tables_.sources[id];
    copy.function = string(copy.function);
    copy.file = string(copy.file);
    return sources_[id] = into_.intern(copy);
  }

  [[gnu::noinline]] LocationId add_location(LocationId id) {
    const Location& old = tables_.locations[id];
    const LocationId imported = into_.intern(
        Location(into_.intern(tables_.dso_at(id).dso), old.offset(), old.mode(), source(old.named())));
    if (keep_symbols_ && from_.is_resolved(id)) into_.symbol_of(imported) = source(tables_.symbols[id]);
    if (keep_symbols_ && id < tables_.lines.size() && tables_.lines[id].file != kNone) {
      const LineRecord& line = tables_.lines[id];
      into_.line_of(imported) = {string(line.file), string(line.file_name), string(line.srcline), line.line};
    }
    return locations_[id] = imported;
  }

  ListId labels(ListId id) {
    ids_.clear();
    for (const std::uint32_t label : tables_.list(id).ids) {
      const LabelRecord& old = tables_.labels[label];
      const StringId text = old.text != kNone ? string(old.text) : kNone;
      if (old.text != kNone && text == kNone) return kNone;
      ids_.push_back(into_.intern(LabelRecord{string(old.key), text, old.number}));
    }
    std::sort(ids_.begin(), ids_.end());
    return into_.intern(List{ListKind::labels, ids_});
  }

  const Store& from_;
  const Tables& tables_;
  Store& into_;
  Retention retention_;
  bool keep_symbols_;
  std::vector<std::uint32_t> sources_, locations_, contexts_;  // The new id of each old one.
  std::vector<std::uint32_t> ids_;
};

}  // namespace perfhist::detail
