#pragma once
#include <algorithm>
#include <cstdint>
#include <deque>
#include <string>
#include <tuple>
#include <vector>

#include "perfhist/detail/base/id_index.hpp"
#include "perfhist/detail/evlist/warning.hpp"
#include "perfhist/detail/store/row_table.hpp"

namespace PERFHIST_NAMESPACE::detail {

/// The warnings that a host can read, each once. The list is only appended to, so a warning keeps its index
/// and its text keeps its address. The list has a limit, so that it cannot make a long-lived evlist grow.
class Warnings {
 public:
  void add(const Warning& warning) { add_text(text_of(warning)); }

  void add_all(const Warnings& other) {
    for (const std::string& text : other.texts_) add_text(text);
  }

  /// Adds the warnings of one snapshot, those about the objects with the most period in `rows` first. The
  /// rows are read only if there are warnings to rank.
  void add_ranked(std::vector<Warning> warnings, const RowTable& rows, Store& store) {
    struct Object {
      std::uint64_t period = 0;
      LocationId last_leaf{};  // Breaks ties.
    };
    PagedVector<Object, DsoId> objects;
    if (warnings.size() > 1) {
      for (const RowId id : rows.ids()) {
        const LocationId leaf = store.tables().stack(rows[id].stack).ids[0];
        Object& object = objects.extended_to(store.tables().locations[leaf].dso(), {});
        object = {object.period + magnitude(rows[id].weight.period), leaf};
      }
    }
    std::vector<std::tuple<std::uint64_t, LocationId, std::size_t>> order;
    for (Warning& warning : warnings) {
      const Object object =
          warning.object ? objects.extended_to(store.intern(*warning.object), {}) : Object();
      warning.weight = object.period;
      order.emplace_back(~warning.weight, warning.weight != 0 ? object.last_leaf : kNoId, order.size());
    }
    std::sort(order.begin(), order.end());
    for (const auto& rank : order) add(warnings[std::get<2>(rank)]);
  }

  const std::deque<std::string>& texts() const { return texts_; }

 private:
  static constexpr std::size_t kMost = 1000;

  void add_text(std::string text) {
    if (texts_.size() == kMost) return;
    if (texts_.size() == kMost - 1) text = text_of({.kind = WarningKind::too_many_warnings});
    index_.intern(
        hash_text(text), [&](std::uint32_t id) { return texts_[id] == text; },
        [&] {
          texts_.push_back(std::move(text));
          return static_cast<std::uint32_t>(texts_.size() - 1);
        });
  }

  std::deque<std::string> texts_;
  IdIndex<> index_;
};

}  // namespace PERFHIST_NAMESPACE::detail
