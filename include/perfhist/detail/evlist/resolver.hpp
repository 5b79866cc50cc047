#pragma once
#include <algorithm>
#include <memory>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "perfhist/detail/base/hex.hpp"
#include "perfhist/detail/base/plain_path.hpp"
#include "perfhist/detail/evlist/object_source.hpp"
#include "perfhist/detail/evlist/symbol_batch.hpp"
#include "perfhist/detail/evlist/warnings.hpp"
#include "perfhist/detail/store/store.hpp"
#include "perfhist/symbolizer.hpp"

namespace PERFHIST_NAMESPACE::detail {

/// The state of one call that loads objects ahead.
struct Preloading {
  /// Each thread has a few files open at a time, so their number is limited.
  explicit Preloading(unsigned max_threads, std::uint32_t nr_seen = 0)
      : crew(std::min(max_threads, 6U)), nr_locations_seen(nr_seen) {}

  Crew crew;
  std::uint32_t nr_locations_seen = 0;
  std::vector<bool> is_asked_for;  ///< By object.
};

/// Asks the symbolizer about each location once, and keeps the answers in the store.
class Resolver {
 public:
  Resolver(Store& store, Warnings& warnings, std::unique_ptr<Symbolizer> symbolizer)
      : store_(store), warnings_(warnings), symbolizer_(std::move(symbolizer)) {}

  /// After this, `Tables::symbol_at` may be asked about the location.
  const Source& resolve(LocationId id) {
    SourceId& symbol = store_.symbol_of(id);
    if (symbol == kNoId) symbol = find_symbol(id);
    return store_.tables().sources[symbol];
  }

  void resolve(LocationId id, Resolution resolution) {
    if (resolution != Resolution::none) resolve(id);
    if (resolution < Resolution::line) return;
    if (LineRecord& line = store_.line_of(id); line.file == kNoId) line = find_line(id);
    if (resolution < Resolution::innermost) return;
    const LocationId innermost = expand(id)[0];
    resolve(innermost);
    if (LineRecord& line = store_.line_of(id); line.innermost == kNoId) line.innermost = innermost;
  }

  /// The frames at a location, innermost first: those that were inlined there, and then their function.
  std::span<const LocationId> expand(LocationId id) {
    const StackId frames =
        has_inlines(id) ? store_.expansion_of(id) : store_.intern(Stack{StackKind::chain, {&id, 1}});
    return store_.tables().stack(frames).ids;
  }

  /// If not, `expand` gives only the location itself.
  bool has_inlines(LocationId id) {
    StackId& frames = store_.expansion_of(id);
    if (frames == kNoId) frames = find_expansion(id);
    return frames != kNoInlines;
  }

  /// For a snapshot that will need nearly all names: looks up those of the files that have many locations.
  void resolve_in_batches(Preloading& preloading) {
    constexpr std::size_t kWorthABatch = 512;
    const Tables& tables = store_.tables();
    if (objects() == nullptr || host() != nullptr || tables.locations.size() - nr_batched_ < kWorthABatch)
      return;
    std::vector<SymbolBatch> batches(tables.dsos.size());
    for (const LocationId id : IdRange<LocationId>{nr_batched_, tables.locations.size()}) {
      const Location& location = tables.locations[id];
      if (!store_.is_resolved(id) && can_ask_about(location) && tables.dso_at(id).dso->kind == DsoKind::file)
        batches[to_index(location.dso())].add(id, location.call_site());
    }
    preloading.crew.help();
    for (const DsoId dso : tables.dsos.ids()) {
      if (batches[to_index(dso)].size() >= kWorthABatch) batches[to_index(dso)].object = &object_of(dso);
    }
    std::erase_if(batches, [](const SymbolBatch& batch) { return batch.object == nullptr; });
    std::ranges::sort(batches, std::greater(), &SymbolBatch::size);
    in_parallel(static_cast<unsigned>(preloading.crew.max_threads()), batches.size(),
                [&](std::size_t index) { batches[index].find(); });
    for (const SymbolBatch& batch : batches) {
      batch.for_each([&](const Symbol& symbol, bool is_stable) { return intern(symbol, false, is_stable); },
                     [&](LocationId id, SourceId source) { store_.symbol_of(id) = source; });
    }
    nr_batched_ = tables.locations.size();
  }

  /// Has the crew load the objects that locations lie in. A further call looks only at new locations.
  void preload(Resolution resolution, Preloading& preloading) {
    auto& [crew, nr_seen, is_asked_for] = preloading;
    ObjectSource* source = objects();
    if (source == nullptr || resolution == Resolution::none || !crew.has_helpers()) return;
    const Tables& tables = store_.tables();
    is_asked_for.resize(tables.dsos.size());
    std::vector<std::vector<std::uint64_t>> offsets(resolution >= Resolution::line ? tables.dsos.size() : 0);
    for (; nr_seen < tables.locations.size(); ++nr_seen) {
      const Location& location = tables.locations[LocationId{nr_seen}];
      const std::size_t dso = to_index(location.dso());
      if (!can_ask_about(location)) continue;
      if (!is_asked_for[dso]) source->preload(tables.dsos[location.dso()].dso, resolution, crew);
      is_asked_for[dso] = true;
      if (!offsets.empty() && nr_seen >= nr_with_inlines_ && location.dso() != kUnknownDso)
        offsets[dso].push_back(location.call_site());
    }
    for (const DsoId dso : IdRange<DsoId>{0, static_cast<std::uint32_t>(offsets.size())}) {
      if (!offsets[to_index(dso)].empty())
        source->preload_inlines(tables.dsos[dso].dso, std::move(offsets[to_index(dso)]), crew);
    }
    if (!offsets.empty()) nr_with_inlines_ = nr_seen;
  }

  /// Call it before a snapshot resolves anything. It forgets the names that objects would now give otherwise.
  void refresh() {
    if (objects() == nullptr) return;
    objects_.clear();
    objects()->release_unused();
    const Tables& tables = store_.tables();
    is_outdated_.resize(tables.dsos.size());
    for (const DsoId id : tables.dsos.ids()) {
      if (objects()->refresh(tables.dsos[id].dso)) is_outdated_[to_index(id)] = true;
    }
    if (std::find(is_outdated_.begin(), is_outdated_.end(), true) == is_outdated_.end()) return;
    store_.forget_names([&](LocationId id) {
      return is_outdated_[to_index(tables.locations[id].dso())] && !tables.symbol_at(id).is_from_host;
    });
    is_outdated_.clear();
  }

  /// Call it when the store has been replaced.
  void forget_ids() {
    shown_id_ = kNoId;
    nr_batched_ = nr_with_inlines_ = 0;
    objects_.clear();
    is_outdated_.clear();
    if (objects() != nullptr) objects()->release_unused();
  }

  /// Whether the location is an address that no mapping covered, and that the host does not name.
  bool is_unmapped(LocationId id) {
    const Location& location = store_.tables().locations[id];
    return location.dso() == kUnknownDso && location.named() == kNoSource && location.offset() != 0 &&
           resolve(id).function == kEmptyString;
  }

  Status check_lines() const { return symbolizer_ ? symbolizer_->check_lines() : Status(); }
  /// These may be null.
  Symbolizer* symbolizer() const { return symbolizer_.get(); }
  ObjectSource* objects() const { return symbolizer_ ? symbolizer_->internal() : nullptr; }

  /// Moves the symbolizer's new warnings to the evlist's: ranked by the rows `weighed_by`, or with none in
  /// the order of loading.
  void collect_warnings(const RowTable* weighed_by = nullptr) {
    take_host_warnings(std::nullopt);
    was_asked_about_.clear();
    std::vector<Warning> found =
        objects() != nullptr ? objects()->take_object_warnings() : std::exchange(host_warnings_, {});
    if (weighed_by != nullptr) return warnings_.add_ranked(std::move(found), *weighed_by, store_);
    for (const Warning& warning : found) warnings_.add(warning);
  }

 private:
  static constexpr std::size_t kMostInlines = 256;
  static constexpr StackId kNoInlines{kNone - 1};

  bool can_ask_about(const Location& location) const {
    return location.named() == kNoSource && symbolizer_ &&
           (location.dso() != kUnknownDso || symbolizer_->names_unmapped());
  }

  Symbolizer* host() const { return objects() != nullptr ? objects()->host() : symbolizer_.get(); }

  std::uint64_t offset_for_host(const Location& location) const {
    return host()->wants_call_sites() ? location.call_site() : location.offset();
  }

  /// The object, with the process that was last seen in it.
  const Dso& dso_for_host(const Location& location) {
    const SharedDso& dso = store_.tables().dsos[location.dso()].dso;
    if (dso->pid == dso.latest_pid()) return *dso;
    if (std::exchange(shown_id_, kNoId) != location.dso()) shown_ = *dso;
    shown_id_ = location.dso();
    shown_.pid = dso.latest_pid();
    return shown_;
  }

  Object& object_at(const Location& location) { return object_of(location.dso()); }
  Object& object_of(DsoId dso) {
    objects_.resize(store_.tables().dsos.size());
    Object*& known = objects_[to_index(dso)];
    if (known == nullptr) known = &objects()->object_of(store_.tables().dsos[dso].dso);
    return *known;
  }

  SourceId intern(const std::optional<Symbol>& symbol, bool is_from_host, bool is_stable = false) {
    if (!symbol || symbol->name.empty()) return kNoSource;
    return store_.intern(
        Source{.start = symbol->start,
               .function = store_.intern(symbol->name),
               .size = static_cast<std::uint32_t>(std::min<std::uint64_t>(symbol->size, UINT32_MAX)),
               .is_from_host = is_from_host},
        is_stable);
  }

  /// An address can be both a leaf and a return address. To a host that sees them as recorded, that is one
  /// place.
  SourceId ask_host(const Location& location) {
    const LocationId twin =
        store_.find({location.dso(), location.offset(), location.mode(), kNoSource, !location.is_return()});
    if (twin != kNoId && store_.is_resolved(twin) && !host()->wants_call_sites())
      return store_.tables().symbol_at(twin).is_from_host ? store_.tables().symbols[twin] : kNoSource;
    return intern(host()->find_symbol(dso_for_host(location), offset_for_host(location)), true);
  }

  std::optional<SourceLine> line_at(const Location& location, const Source& symbol) {
    if (symbol.is_from_host || objects() == nullptr)
      return host()->find_line(dso_for_host(location), offset_for_host(location));
    return object_at(location).find_line(location.call_site());
  }

  std::vector<InlinedCall> inlines_at(const Location& location, const Source& symbol) {
    if (symbol.is_from_host) return host()->find_inlines(dso_for_host(location), offset_for_host(location));
    return object_at(location).find_inlines(location.call_site());
  }

  SourceId find_symbol(LocationId id) {
    const Location& location = store_.tables().locations[id];
    if (const DsoRecord& object = store_.tables().dso_at(id); object.dso->kind == DsoKind::ksymbol) {
      return store_.intern(Source{.function = object.name});
    }
    if (!can_ask_about(location)) return location.named();
    SourceId source = host() != nullptr ? ask_host(location) : kNoSource;
    if (source == kNoSource && objects() != nullptr)
      source = intern(object_at(location).find_symbol(location.call_site()), false);
    was_asked_about_.resize(store_.tables().dsos.size());
    if (!was_asked_about_[to_index(location.dso())]) take_host_warnings(store_.tables().dso_at(id).dso);
    was_asked_about_[to_index(location.dso())] = true;
    return source;
  }

  /// A host's warnings are only texts. Those that follow its first answer about an object count as that
  /// object's.
  void take_host_warnings(const std::optional<SharedDso>& object) {
    if (!symbolizer_ || objects() != nullptr) return;
    for (std::string& text : symbolizer_->take_warnings())
      host_warnings_.push_back({.subject = std::move(text), .object = object});
  }

  StackId find_expansion(LocationId id) {
    const Tables& tables = store_.tables();
    const Location& location = tables.locations[id];
    const Source& symbol = resolve(id);
    std::vector<Source> sources;
    if (can_ask_about(location) && symbol.function != kEmptyString) {
      // Each frame's line is the one that calls the next inner frame.
      Source next{.start = symbol.start};
      for (const InlinedCall& call : inlines_at(location, symbol)) {
        if (call.function.empty()) continue;
        if (sources.size() < kMostInlines) {
          sources.push_back({.start = symbol.start,
                             .function = store_.intern(call.function),
                             .file = next.file,
                             .line = next.line,
                             .declared_in = store_.intern(plain_path(call.declaration.file)),
                             .declared_at = call.declaration.line,
                             .inlined = true});
        }
        next = {symbol.start, symbol.function, store_.intern(call.call_site.file), call.call_site.line,
                symbol.size};
      }
      if (!sources.empty()) sources.push_back(next);
    }
    if (sources.empty()) return kNoInlines;

    resolve(id, Resolution::line);
    sources[0].file = tables.lines[id].file;
    sources[0].line = tables.lines[id].line;
    std::vector<LocationId> frames;
    frames.reserve(sources.size());
    for (const Source& source : sources) {
      frames.push_back(
          store_.intern(Location(location.dso(), location.offset(), location.mode(), store_.intern(source))));
    }
    return store_.intern(Stack{StackKind::chain, frames});
  }

  LineRecord find_line(LocationId id) {
    const Tables& tables = store_.tables();
    const Location& location = tables.locations[id];
    const Source& symbol = tables.symbol_at(id);
    SourceLine found{tables.strings[symbol.file], symbol.line};
    if (can_ask_about(location)) found = line_at(location, symbol).value_or(found);

    const std::string file_name(base_name(found.file));
    std::string srcline = "??:0";
    if (!found.file.empty()) {
      srcline = file_name + ":" + std::to_string(found.line);
    } else if (symbol.function != kEmptyString) {
      srcline = std::string(tables.strings[symbol.function]) + "+" +
                std::to_string(location.offset() - symbol.start);
    } else if (location.dso() != kUnknownDso) {
      srcline = tables.dso_at(id).dso->name + "[" + hex_digits(location.offset()) + "]";
    }
    return {store_.intern(found.file), store_.intern(file_name), store_.intern(srcline), found.line,
            store_.intern(plain_path(found.file))};
  }

  Store& store_;
  Warnings& warnings_;
  std::unique_ptr<Symbolizer> symbolizer_;
  std::vector<Warning> host_warnings_;
  std::vector<Object*> objects_;       // By their ids, until some may be released.
  std::uint32_t nr_batched_ = 0;       // The locations that `resolve_in_batches` has seen.
  std::uint32_t nr_with_inlines_ = 0;  // Those whose inlined frames `preload` has asked for.
  std::vector<bool> is_outdated_;      // By object, until its names have been forgotten.
  Dso shown_;                          // A copy of the object `shown_id_`, for the host.
  DsoId shown_id_ = kNoId;
  std::vector<bool> was_asked_about_;  // By object, since warnings were last collected.
};

}  // namespace PERFHIST_NAMESPACE::detail
