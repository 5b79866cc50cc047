#pragma once
#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "perfhist/detail/base/compiled.hpp"
#include "perfhist/detail/base/hex.hpp"
#include "perfhist/detail/base/plain_path.hpp"
#include "perfhist/detail/evlist/code_around.hpp"
#include "perfhist/detail/evlist/resolver.hpp"
#include "perfhist/detail/evlist/symbol_batch.hpp"

namespace PERFHIST_NAMESPACE::detail {

PERFHIST_FUNCTION void Resolver::resolve_in_batches(Preloading& preloading) {
  constexpr std::size_t kWorthABatch = 512;  // Fewer seldom share a symbol or a cache line.
  const Tables& tables = store_.tables();
  if (objects() == nullptr || host() != nullptr || tables.locations.size() - nr_batched_ < kWorthABatch)
    return;
  std::vector<SymbolBatch> batches(tables.dsos.size());
  for (const LocationId id : IdRange<LocationId>{nr_batched_, tables.locations.size()}) {
    const Location& location = tables.locations[id];
    if (!store_.is_resolved(id) && can_ask_about(location) && tables.dso_at(id).dso->kind == DsoKind::file)
      batches[to_index(location.dso())].add(id, location);
  }
  preloading.pool.run_queued();
  for (const DsoId dso : tables.dsos.ids()) {
    if (batches[to_index(dso)].size() >= kWorthABatch) batches[to_index(dso)].object = &object_of(dso);
  }
  std::erase_if(batches, [](const SymbolBatch& batch) { return batch.object == nullptr; });
  std::ranges::sort(batches, std::greater(), &SymbolBatch::size);
  in_parallel(preloading.pool.threads(), batches.size(), [&](std::size_t index) { batches[index].find(); });
  for (const SymbolBatch& batch : batches) {
    batch.for_each([&](const Symbol& symbol, bool is_stable) { return intern(symbol, false, is_stable); },
                   [&](LocationId id, SourceId source) { store_.symbol_of(id) = source; });
  }
  nr_batched_ = tables.locations.size();
}

PERFHIST_FUNCTION void Resolver::preload(Resolution resolution, Preloading& preloading) {
  auto& [pool, nr_seen, is_asked_for] = preloading;
  ObjectSource* source = objects();
  if (source == nullptr || resolution == Resolution::none || !pool.has_workers()) return;
  const Tables& tables = store_.tables();
  is_asked_for.resize(tables.dsos.size());
  std::vector<std::vector<std::uint64_t>> offsets(resolution >= Resolution::line ? tables.dsos.size() : 0);
  for (; nr_seen < tables.locations.size(); ++nr_seen) {
    const Location& location = tables.locations[LocationId{nr_seen}];
    const std::size_t dso = to_index(location.dso());
    if (!can_ask_about(location)) continue;
    if (!is_asked_for[dso]) source->preload(tables.dsos[location.dso()].dso, resolution, pool);
    is_asked_for[dso] = true;
    if (!offsets.empty() && nr_seen >= nr_with_inlines_ && location.dso() != kUnknownDso)
      offsets[dso].push_back(location.call_site());
  }
  for (const DsoId dso : IdRange<DsoId>{0, static_cast<std::uint32_t>(offsets.size())}) {
    if (!offsets[to_index(dso)].empty())
      source->preload_inlines(tables.dsos[dso].dso, std::move(offsets[to_index(dso)]), pool);
  }
  if (!offsets.empty()) nr_with_inlines_ = nr_seen;
}

PERFHIST_FUNCTION void Resolver::refresh() {
  if (objects() == nullptr || !own_symbolizer_) return;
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
  roles_.clear();
}

PERFHIST_FUNCTION void Resolver::forget_ids() {
  shown_id_ = kNoId;
  nr_batched_ = nr_with_inlines_ = 0;
  roles_ = {};
  objects_.clear();
  is_outdated_.clear();
  if (objects() != nullptr) objects()->release_unused();
}

PERFHIST_FUNCTION void Resolver::collect_warnings(const RowTable* weighed_by) {
  take_host_warnings(std::nullopt);
  was_asked_about_.clear();
  std::vector<Warning> found =
      objects() != nullptr ? objects()->take_object_warnings() : std::exchange(host_warnings_, {});
  if (weighed_by != nullptr) return warnings_.add_ranked(std::move(found), *weighed_by, store_);
  for (const Warning& warning : found) warnings_.add(warning);
}

PERFHIST_FUNCTION const Dso& Resolver::dso_for_host(const Location& location) {
  const SharedDso& dso = store_.tables().dsos[location.dso()].dso;
  if (dso->pid == dso.latest_pid()) return *dso;
  if (std::exchange(shown_id_, kNoId) != location.dso()) shown_ = *dso;
  shown_id_ = location.dso();
  shown_.pid = dso.latest_pid();
  return shown_;
}

PERFHIST_FUNCTION Object& Resolver::object_of(DsoId dso) {
  objects_.resize(store_.tables().dsos.size());
  Object*& known = objects_[to_index(dso)];
  if (known == nullptr) known = &objects()->object_of(store_.tables().dsos[dso].dso);
  return *known;
}

PERFHIST_FUNCTION SourceId Resolver::intern(const std::optional<Symbol>& symbol, bool is_from_host,
                                            bool is_stable) {
  if (!symbol || symbol->name.empty()) return kNoSource;
  return store_.intern(
      Source{.start = symbol->start,
             .function = store_.intern(symbol->name),
             .size = static_cast<std::uint32_t>(std::min<std::uint64_t>(symbol->size, UINT32_MAX)),
             .is_from_host = is_from_host},
      is_stable);
}

PERFHIST_FUNCTION std::optional<SourceLine> Resolver::line_at(const Location& location,
                                                              const Source& symbol) {
  if (symbol.is_from_host || objects() == nullptr)
    return host()->find_line(dso_for_host(location), location.call_site());
  return object_at(location).find_line(place_of(location, symbol));
}

PERFHIST_FUNCTION std::vector<InlinedCall> Resolver::inlines_at(const Location& location,
                                                                const Source& symbol) {
  if (symbol.is_from_host) return host()->find_inlines(dso_for_host(location), location.call_site());
  return object_at(location).find_inlines(place_of(location, symbol));
}

PERFHIST_FUNCTION SourceId Resolver::find_symbol(LocationId id) {
  const Location& location = store_.tables().locations[id];
  if (const DsoRecord& object = store_.tables().dso_at(id); object.dso->kind == DsoKind::ksymbol) {
    return store_.intern(Source{.function = object.name});
  }
  if (!can_ask_about(location)) return location.named();
  SourceId source = kNoSource;
  if (host() != nullptr)
    source = intern(host()->find_symbol(dso_for_host(location), location.call_site()), true);
  if (source == kNoSource && objects() != nullptr)
    source =
        intern(find_symbol_of_frame(object_at(location), location.offset(), location.is_return()), false);
  was_asked_about_.resize(store_.tables().dsos.size());
  if (!was_asked_about_[to_index(location.dso())]) take_host_warnings(store_.tables().dso_at(id).dso);
  was_asked_about_[to_index(location.dso())] = true;
  return source;
}

PERFHIST_FUNCTION bool Resolver::starts_signal_trampoline(DsoId dso, std::uint64_t offset) {
  Object& object = object_or_none(dso);
  if (const std::optional<Symbol> symbol = object.find_symbol(offset))
    return symbol->start == offset && is_signal_trampoline(symbol->name);
  // A stripped C library has no name for it. Reading code is too slow for every other frame with no name.
  const std::string& name = store_.tables().dsos[dso].dso->name;
  const bool is_c_library = name.starts_with("libc.so") || name.starts_with("libc-") ||
                            name.starts_with("libpthread") || name.starts_with("ld-musl");
  return is_c_library && CodeAround(object, offset).is_signal_trampoline();
}

PERFHIST_FUNCTION FrameRole Resolver::find_role(LocationId id) {
  const Location& location = store_.tables().locations[id];
  const Source& symbol = resolve(id);
  FrameRole role = FrameRole::plain;
  if (location.mode() == Mode::kernel) {
    role = role_in_kernel(store_.tables().strings[symbol.function]);
  } else if (const std::uint64_t after = location.call_site() + 1;
             can_ask_about(location) && !symbol.is_from_host && !spans(symbol.start, symbol.size, after) &&
             starts_signal_trampoline(location.dso(), after)) {
    role = FrameRole::signal_trampoline;
  }
  if (to_index(id) >= roles_.size()) roles_.resize(store_.tables().locations.size());
  return roles_[to_index(id)] = role;
}

PERFHIST_FUNCTION void Resolver::take_host_warnings(const std::optional<SharedDso>& object) {
  if (!symbolizer_ || objects() != nullptr) return;
  for (std::string& text : symbolizer_->take_warnings())
    host_warnings_.push_back({.subject = std::move(text), .object = object});
}

PERFHIST_FUNCTION StackId Resolver::find_expansion(LocationId id) {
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

PERFHIST_FUNCTION LineRecord Resolver::find_line(LocationId id) {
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
    srcline =
        std::string(tables.strings[symbol.function]) + "+" + std::to_string(location.offset() - symbol.start);
  } else if (location.dso() != kUnknownDso) {
    srcline = tables.dso_at(id).dso->name + "[" + hex_digits(location.offset()) + "]";
  }
  return {store_.intern(found.file), store_.intern(file_name), store_.intern(srcline), found.line,
          store_.intern(plain_path(found.file))};
}

}  // namespace PERFHIST_NAMESPACE::detail
