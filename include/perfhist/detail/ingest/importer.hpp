#pragma once
#include <vector>

#include "perfhist/detail/store/retention.hpp"
#include "perfhist/detail/store/store.hpp"

namespace PERFHIST_NAMESPACE::detail {

/// Copies stacks and contexts, with all that they refer to, from one store to another. Merge and replay use
/// it, and so does freeing memory, which moves the live rows to a new store.
class Importer {
 public:
  /// With `keep_symbols`, resolved locations stay resolved.
  Importer(const Store& from, Store& into, const Retention& retention, bool keep_symbols);
  StackId stack(StackId id);
  ContextId context(ContextId id);

  LocationId location(LocationId id) {
    return locations_[to_index(id)] != kNoId ? locations_[to_index(id)] : add_location(id);
  }

 private:
  StringId string(StringId id) { return into_.intern(tables_.strings[id]); }

  SourceId source(SourceId id);
  LocationId add_location(LocationId id);
  LabelSetId labels(LabelSetId id);

  const Store& from_;
  const Tables& tables_;
  Store& into_;
  Retention retention_;
  bool keep_symbols_;
  // The new id of each old one, once it has been imported.
  std::vector<SourceId> sources_;
  std::vector<LocationId> locations_;
  std::vector<ContextId> contexts_;
  std::vector<LocationId> ids_;
  std::vector<LabelId> label_ids_;
};

}  // namespace PERFHIST_NAMESPACE::detail

#ifndef PERFHIST_COMPILED
#include "perfhist/detail/ingest/importer.ipp"
#endif
