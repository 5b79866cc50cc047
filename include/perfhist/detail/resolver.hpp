#pragma once
#include <memory>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "perfhist/detail/crew.hpp"
#include "perfhist/detail/hex.hpp"
#include "perfhist/detail/store.hpp"
#include "perfhist/detail/warnings.hpp"
#include "perfhist/symbolizer.hpp"

namespace perfhist::detail {

/// How much of a location must be known.
enum class Resolution : std::uint8_t { none, symbol, line };

/// A symbolizer that can load an object on another thread, before it is asked about it.
class Preloader {
 public:
  /// Adds the tasks, unless it has before. It changes no answer and no warning.
  virtual void preload(const Dso& dso, Resolution resolution, Crew& crew) = 0;

 protected:
  ~Preloader() = default;
};

/// What one call loads ahead.
struct Preloading {
  Crew crew;
  LocationId next = 0;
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
    if (symbol == kNone) symbol = find_symbol(id);
    return store_.tables().sources[symbol];
  }

  void resolve(LocationId id, Resolution resolution) {
    if (resolution != Resolution::none) resolve(id);
    if (resolution != Resolution::line) return;
    LineRecord& line = store_.line_of(id);
    if (line.file == kNone) line = find_line(id);
  }

  /// The frames at a location, innermost first: those that were inlined there, and then their function.
  std::span<const LocationId> expand(LocationId id) {
    ListId& frames = store_.expansion_of(id);
    if (frames == kNone) frames = find_expansion(id);
    return store_.tables().list(frames).ids;
  }

  /// Has the crew load the objects that places lie in. A further call looks only at new
  /// places.
  void preload(Resolution resolution, Preloading& preloading) {
    auto& [crew, id, is_asked_for] = preloading;
    auto* preloader = dynamic_cast<Preloader*>(symbolizer_.get());
    if (preloader == nullptr || resolution == Resolution::none || !crew.has_helpers()) return;
    const Tables& tables = store_.tables();
    is_asked_for.resize(tables.dsos.size());
    for (; id < tables.locations.size(); ++id) {
      const Location& location = tables.locations[id];
      if (is_asked_for[location.dso()] || !can_ask_about(location)) continue;
      is_asked_for[location.dso()] = true;
      preloader->preload(*tables.dsos[location.dso()].dso, resolution, crew);
    }
  }

  Status check_lines() const { return symbolizer_ ? symbolizer_->check_lines() : Status(); }

  /// May be null.
  Symbolizer* symbolizer() const { return symbolizer_.get(); }

  /// Call when a snapshot is done.
  void collect_warnings() {
    if (!symbolizer_) return;
    for (std::string& text : symbolizer_->take_warnings()) warnings_.add(std::move(text));
  }

 private:
  static constexpr std::size_t kMostInlines = 256;

  bool can_ask_about(const Location& location) const {
    return location.named() == kNoSource && symbolizer_ &&
           (location.dso() != kUnknownDso || symbolizer_->names_unmapped());
  }

  SourceId find_symbol(LocationId id) {
    const Location& location = store_.tables().locations[id];
    if (const DsoRecord& object = store_.tables().dso_at(id); object.dso->kind == DsoKind::ksymbol) {
      return store_.intern(Source{.function = object.name});
    }
    if (!can_ask_about(location)) return location.named();
    const std::optional<Symbol> symbol =
        symbolizer_->find_symbol(*store_.tables().dso_at(id).dso, location.offset());
    if (!symbol || symbol->name.empty()) return kNoSource;
    return store_.intern(Source{.start = symbol->start, .function = store_.intern(symbol->name)});
  }

  ListId find_expansion(LocationId id) {
    const Tables& tables = store_.tables();
    const Location& location = tables.locations[id];
    const Source& symbol = resolve(id);
    std::vector<Source> sources;
    if (can_ask_about(location) && symbol.function != kEmptyString) {
      // Each frame is at the line that calls the one before it.
      Source next{.start = symbol.start};
      for (const InlinedCall& call : symbolizer_->find_inlines(*tables.dso_at(id).dso, location.offset())) {
        if (call.function.empty() || sources.size() == kMostInlines) continue;
        sources.push_back({symbol.start, store_.intern(call.function), next.file, next.line, true});
        next = {symbol.start, symbol.function, store_.intern(call.call_site.file), call.call_site.line};
      }
      if (!sources.empty()) sources.push_back(next);
    }
    if (sources.empty()) return store_.intern(List{ListKind::chain, {&id, 1}});

    resolve(id, Resolution::line);
    sources[0].file = tables.lines[id].file;
    sources[0].line = tables.lines[id].line;
    std::vector<LocationId> frames;
    frames.reserve(sources.size());
    for (const Source& source : sources) {
      frames.push_back(
          store_.intern(Location(location.dso(), location.offset(), location.mode(), store_.intern(source))));
    }
    return store_.intern(List{ListKind::chain, frames});
  }

  LineRecord find_line(LocationId id) {
    const Tables& tables = store_.tables();
    const Location& location = tables.locations[id];
    const Source& symbol = tables.symbol_at(id);
    SourceLine found{tables.strings[symbol.file], symbol.line};
    if (can_ask_about(location)) {
      found = symbolizer_->find_line(*tables.dso_at(id).dso, location.offset()).value_or(found);
    }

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
    return {store_.intern(found.file), store_.intern(file_name), store_.intern(srcline), found.line};
  }

  Store& store_;
  Warnings& warnings_;
  std::unique_ptr<Symbolizer> symbolizer_;
};

}  // namespace perfhist::detail
