#pragma once
#include <memory>
#include <utility>

#include "perfhist/detail/store.hpp"
#include "perfhist/detail/warnings.hpp"
#include "perfhist/symbolizer.hpp"

namespace perfhist::detail {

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

  Store& store_;
  Warnings& warnings_;
  std::unique_ptr<Symbolizer> symbolizer_;
};

}  // namespace perfhist::detail
