#pragma once
#include <algorithm>
#include <array>
#include <cstddef>
#include <span>

#include "perfhist/detail/base/compiled.hpp"
#include "perfhist/detail/ingest/importer.hpp"

namespace PERFHIST_NAMESPACE::detail {

PERFHIST_FUNCTION Importer::Importer(const Store& from, Store& into, const Retention& retention,
                                     bool keep_symbols)
    : from_(from),
      tables_(from.tables()),
      into_(into),
      retention_(retention),
      keep_symbols_(keep_symbols),
      sources_(tables_.sources.size(), kNoId),
      locations_(tables_.locations.size(), kNoId),
      contexts_(tables_.contexts.size(), kNoId) {}

PERFHIST_FUNCTION StackId Importer::stack(StackId id) {
  stacks({&id, 1});
  return id;
}

PERFHIST_FUNCTION void Importer::stacks(std::span<StackId> ids) {
  struct Translated {
    StackKind kind;
    std::size_t begin, size, hash;
  };
  std::array<Translated, kAtOnce> all;
  const auto stack_of = [&](const Translated& each) {
    return Stack{each.kind, {ids_.data() + each.begin, each.size}};
  };
  ids_.clear();
  for (const StackId id : ids) prefetch_line(tables_.stacks[id]);
  for (std::size_t index = 0; index < ids.size(); ++index) {
    Translated& each = all[index];
    each.begin = ids_.size();
    each.kind = translate(ids[index]);
    each.size = ids_.size() - each.begin;
    into_.prefetch_stack_slot(each.hash = Store::hash_of(stack_of(each)));
  }
  for (std::size_t index = 0; index < ids.size(); ++index) into_.prefetch_stack(all[index].hash);
  for (std::size_t index = 0; index < ids.size(); ++index)
    ids[index] = into_.intern(stack_of(all[index]), all[index].hash);
}

PERFHIST_FUNCTION StackKind Importer::translate(StackId id) {
  Stack old = tables_.stack(id);
  if (!retention_.keeps(dimension::callchain) &&
      (old.kind == StackKind::chain || old.kind == StackKind::leaf_and_chain)) {
    old = {StackKind::leaf_and_chain, old.ids.first(1)};
  }
  const auto copy = ids_.insert(ids_.end(), old.ids.begin(), old.ids.end());
  const std::span<const LocationId> locations = old.locations();
  std::transform(locations.begin(), locations.end(), copy, [&](LocationId l) { return location(l); });
  return old.kind;
}

PERFHIST_FUNCTION ContextId Importer::context(ContextId id) {
  if (contexts_[to_index(id)] != kNoId) return contexts_[to_index(id)];
  ContextRecord record = retention_.kept_of(tables_.contexts[id]);
  record.comm = string(record.comm);
  record.labels = labels(record.labels);
  const ContextId imported = into_.intern(record);
  into_.see(imported, from_.last_seen(id));
  return contexts_[to_index(id)] = imported;
}

PERFHIST_FUNCTION SourceId Importer::source(SourceId id) {
  if (sources_[to_index(id)] != kNoId) return sources_[to_index(id)];
  Source copy = tables_.sources[id];
  copy.function = string(copy.function);
  copy.file = string(copy.file);
  copy.declared_in = string(copy.declared_in);
  return sources_[to_index(id)] = into_.intern(copy);
}

[[gnu::noinline]] PERFHIST_FUNCTION LocationId Importer::add_location(LocationId id) {
  const Location& old = tables_.locations[id];
  const LocationId imported = into_.intern(Location(into_.intern(tables_.dso_at(id).dso), old.offset(),
                                                    old.mode(), source(old.named()), old.is_return()));
  if (keep_symbols_ && from_.is_resolved(id)) into_.symbol_of(imported) = source(tables_.symbols[id]);
  if (keep_symbols_ && tables_.lines.contains(id) && tables_.lines[id].file != kNoId) {
    const LineRecord& line = tables_.lines[id];
    into_.line_of(imported) = {string(line.file), string(line.file_name), string(line.srcline), line.line,
                               string(line.path)};
  }
  return locations_[to_index(id)] = imported;
}

PERFHIST_FUNCTION LabelSetId Importer::labels(LabelSetId id) {
  label_ids_.clear();
  for (const LabelId label : tables_.label_set(id)) label_ids_.push_back(into_.intern(tables_.label(label)));
  return into_.intern_label_set(label_ids_);
}

}  // namespace PERFHIST_NAMESPACE::detail
