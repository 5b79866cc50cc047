#pragma once
#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "perfhist/detail/base/compiled.hpp"
#include "perfhist/detail/evlist/warnings.hpp"

namespace PERFHIST_NAMESPACE::detail {

PERFHIST_FUNCTION void Warnings::add(const Warning& warning) {
  add(text_of(warning, audience_), info_of(warning));
}

PERFHIST_FUNCTION WarningInfo* Warnings::find(const std::string& text) {
  const std::uint32_t id =
      index_.find(hash_text(text), [&](std::uint32_t each) { return texts_[each] == text; });
  return id < texts_.size() ? &infos_[id] : nullptr;
}

PERFHIST_FUNCTION void Warnings::add_to(const Warning& more) {
  std::string text = text_of(more, audience_);
  WarningInfo info = info_of(more);
  WarningInfo* known = find(text);
  if (known == nullptr) return add(std::move(text), std::move(info));
  known->count += info.count;
  known->total += info.total;
}

PERFHIST_FUNCTION void Warnings::add_all(const Warnings& other) {
  for (std::size_t index = 0; index < other.texts_.size(); ++index) {
    const WarningInfo& info = other.infos_[index];
    if (WarningInfo* known = find(other.texts_[index]); known == nullptr) {
      add(other.texts_[index], info);
    } else if (info.count > known->count) {  // No sum, as one evlist may be merged again and again.
      known->count = info.count;
      known->total = info.total;
    }
  }
}

PERFHIST_FUNCTION void Warnings::add_ranked(std::vector<Warning> warnings, const RowTable& rows,
                                            Store& store) {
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
    const Object object = warning.object ? objects.extended_to(store.intern(*warning.object), {}) : Object();
    warning.weight = object.period;
    order.emplace_back(~warning.weight, warning.weight != 0 ? object.last_leaf : kNoId, order.size());
  }
  std::sort(order.begin(), order.end());
  for (const auto& rank : order) add(warnings[std::get<2>(rank)]);
}

PERFHIST_FUNCTION void Warnings::add(std::string text, WarningInfo info) {
  if (texts_.size() == kMost) return;
  if (texts_.size() == kMost - 1) {
    const Warning last{.kind = WarningKind::too_many_warnings};
    text = text_of(last, audience_);
    info = info_of(last);
  }
  index_.intern(
      hash_text(text), [&](std::uint32_t id) { return texts_[id] == text; },
      [&] {
        infos_.resize(texts_.size() + 1);
        infos_.back() = std::move(info);
        texts_.push_back(std::move(text));
        return static_cast<std::uint32_t>(texts_.size() - 1);
      });
}

}  // namespace PERFHIST_NAMESPACE::detail
