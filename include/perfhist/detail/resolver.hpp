#pragma once
#include <memory>
#include <utility>

#include "perfhist/detail/hex.hpp"
#include "perfhist/detail/store.hpp"
#include "perfhist/detail/warnings.hpp"
#include "perfhist/symbolizer.hpp"

namespace perfhist::detail {

/// How much of a location must be known.
enum class Resolution : std::uint8_t { none, symbol, line };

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

  /// Call when a snapshot is done.
  void collect_warnings() {
    if (!symbolizer_) return;
    for (std::string& text : symbolizer_->take_warnings()) warnings_.add(std::move(text));
  }

 private:
  SourceId find_symbol(LocationId id) {
    const Location& location = store_.tables().locations[id];
    if (location.named() != kNoSource || location.dso() == kUnknownDso || !symbolizer_)
      return location.named();
    const std::optional<Symbol> symbol =
        symbolizer_->find_symbol(*store_.tables().dso_at(id).dso, location.offset());
    if (!symbol || symbol->name.empty()) return kNoSource;
    return store_.intern(Source{.start = symbol->start, .function = store_.intern(symbol->name)});
  }

  LineRecord find_line(LocationId id) {
    const Tables& tables = store_.tables();
    const Location& location = tables.locations[id];
    const Source& symbol = tables.symbol_at(id);
    SourceLine found{tables.strings[symbol.file], symbol.line};
    if (location.named() == kNoSource && location.dso() != kUnknownDso && symbolizer_) {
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
