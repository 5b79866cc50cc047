#pragma once
#include <algorithm>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "perfhist/detail/base/buckets.hpp"
#include "perfhist/detail/evlist/frame_role.hpp"
#include "perfhist/detail/store/ids.hpp"
#include "perfhist/detail/store/object.hpp"
#include "perfhist/detail/store/stable_name.hpp"
#include "perfhist/detail/store/tables.hpp"

namespace PERFHIST_NAMESPACE::detail {

/// Looks up many locations of one object. In the order of their offsets a search finds its way cached, and a
/// symbol comes once. It touches nothing but the object, so each batch may have a thread.
class SymbolBatch {
 public:
  Object* object = nullptr;

  void add(LocationId id, const Location& location) {
    items_.push_back({location.offset(), id, location.is_return()});
  }
  std::size_t size() const { return items_.size(); }

  void find() {
    order_roughly();
    for (Item& item : items_) {
      const std::optional<Symbol> symbol = find_symbol_of_frame(*object, item.offset, item.is_return);
      if (!symbol) continue;
      if (found_.empty() || found_.back().start != symbol->start || found_.back().size != symbol->size ||
          found_.back().name != symbol->name)
        found_.push_back(
            {std::string(symbol->name), symbol->start, symbol->size, !stable_name_of(symbol->name)});
      item.symbol = static_cast<std::uint32_t>(found_.size() - 1);
    }
  }

  /// Calls `take(location, source)` for each location, with what `intern(symbol, is_stable)` gave for its
  /// symbol.
  template <typename Intern, typename Take>
  void for_each(const Intern& intern, const Take& take) const {
    std::vector<SourceId> sources;
    sources.reserve(found_.size());
    for (const Found& symbol : found_)
      sources.push_back(intern(Symbol{symbol.name, symbol.start, symbol.size}, symbol.is_stable));
    for (const Item& item : items_)
      take(item.location, item.symbol != kNone ? sources[item.symbol] : kNoSource);
  }

 private:
  struct Item {
    std::uint64_t offset;
    LocationId location;
    bool is_return;
    std::uint32_t symbol = kNone;
  };
  struct Found {
    std::string name;
    std::uint64_t start, size;
    bool is_stable;
  };

  /// One counting sort is enough, since only speed depends on the order.
  void order_roughly() {
    const auto [first, last] = std::ranges::minmax(items_, {}, &Item::offset);
    const auto count = static_cast<std::uint32_t>(items_.size());
    const std::uint64_t least = first.offset, width = (last.offset - least) / count + 1;
    const Buckets order(count, count, [&](std::uint32_t index) {
      return static_cast<std::uint32_t>((items_[index].offset - least) / width);
    });
    std::vector<Item> ordered;
    ordered.reserve(count);
    for (std::uint32_t key = 0; key < count; ++key) {
      for (const std::uint32_t index : order[key]) ordered.push_back(items_[index]);
    }
    items_ = std::move(ordered);
  }

  std::vector<Item> items_;
  std::vector<Found> found_;
};

}  // namespace PERFHIST_NAMESPACE::detail
