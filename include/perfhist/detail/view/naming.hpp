#pragma once
#include <cstdint>
#include <vector>

#include "perfhist/detail/store/stable_name.hpp"
#include "perfhist/detail/store/store.hpp"
#include "perfhist/view.hpp"

namespace PERFHIST_NAMESPACE::detail {

/// How a view names objects and tells functions apart.
struct Naming {
  Naming() = default;
  Naming(Store& store, const ViewOptions& view);

  bool by_name = false;
  bool has_stable_names = false;
  std::vector<StringId> dso_names;  ///< By object. Empty if every object keeps its own name.
};

/// Locations as a view sees them. All but `dso_name` need the location resolved.
struct Places {
  const Tables& tables;
  const Naming& naming;

  StringId dso_name(LocationId id) const {
    const DsoId dso = tables.locations[id].dso();
    return naming.dso_names.empty() ? tables.dsos[dso].name : naming.dso_names[to_index(dso)];
  }

  /// The name of a guessed function changes with each build, so where names must be stable it has none.
  const Source& symbol(LocationId id) const {
    const Source& source = tables.symbol_at(id);
    const bool is_guessed = source.ends_in_offset && naming.has_stable_names &&
                            before_offset(tables.strings[source.function]) == tables.dso_at(id).dso->name;
    return is_guessed ? tables.sources[kNoSource] : source;
  }

  /// The location's offset in its function or, with no symbol, in its object.
  std::uint64_t offset(LocationId id) const { return tables.locations[id].offset() - symbol(id).start; }

  StringId function(LocationId id) const {
    const Source& source = symbol(id);
    return naming.has_stable_names ? source.stable_function : source.function;
  }

  /// What tells the function's entry from others of its name, if anything: its file, or else what its name
  /// lost.
  StringId entry_path(LocationId id) const {
    const Source& source = symbol(id);
    return source.has_own_file ? source.file : naming.has_stable_names ? source.stable_mark : kEmptyString;
  }

  /// The file that tells the location's function from others of its name, if any.
  StringId function_path(LocationId id) const {
    const Source& source = symbol(id);
    return source.has_own_file && !naming.by_name ? source.file : kEmptyString;
  }

  /// Needs the line looked up.
  StringId line_path(LocationId id) const { return naming.by_name ? kEmptyString : tables.lines[id].path; }

  Frame frame(LocationId id, bool with_line) const {
    const Location& location = tables.locations[id];
    const Source& source = symbol(id);
    return {.function = tables.strings[function(id)],
            .file = tables.strings[with_line ? tables.lines[id].file : source.file],
            .dso = tables.strings[dso_name(id)],
            .address = location.offset(),
            .symbol_offset = source.function != kEmptyString ? offset(id) : 0,
            .line = with_line ? tables.lines[id].line : source.line,
            .mode = location.mode(),
            .inlined = source.inlined,
            .path = tables.strings[with_line ? line_path(id) : function_path(id)]};
  }
};

}  // namespace PERFHIST_NAMESPACE::detail

#ifndef PERFHIST_COMPILED
#include "perfhist/detail/view/naming.ipp"
#endif
