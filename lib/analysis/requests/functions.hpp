#pragma once
#include <absl/hash/hash.h>

#include <cstdint>
#include <unordered_map>
#include <utility>
#include <vector>

#include "perfhist/detail/snapshot/stream_data.hpp"
#include "perfhist/detail/view/waits.hpp"
#include "syntax/library_names.hpp"

namespace PERFHIST_NAMESPACE::requests {

using namespace detail;

/// Numbers the functions of locations. All code of one object that has no symbol is one.
class Functions {
 public:
  /// By how well a name tells a reader what the program did.
  enum class Kind : std::uint8_t { none, kernel, foreign, own };

  Functions(EvlistState& state, const Naming& naming) : state_(state), naming_(naming) {}

  EvlistState& state() const { return state_; }
  Kind kind_of(std::uint32_t function) const { return kinds_[function]; }

  std::uint32_t at(LocationId location) {
    std::uint32_t& known = by_location_.extended_to(location, kNone);
    if (known != kNone) return known;
    state_.resolver.resolve(location);
    const Places places{state_.store.tables(), naming_};
    const auto [found, is_new] = ids_.try_emplace({places.dso_name(location), places.function(location)},
                                                  static_cast<std::uint32_t>(kinds_.size()));
    if (is_new) kinds_.push_back(kind_at(places, location));
    return known = found->second;
  }

 private:
  static Kind kind_at(const Places& places, LocationId id) {
    const std::string_view name = places.tables.strings[places.function(id)];
    const bool has_object = places.tables.locations[id].dso() != kUnknownDso;
    if (!has_object && (name.empty() || name.starts_with('['))) return Kind::none;
    if (places.tables.locations[id].mode() == Mode::kernel) return Kind::kernel;
    return name.empty() || text::is_of_standard_library(name) ||
                   is_runtime_library(places.tables.dso_at(id).dso->name)
               ? Kind::foreign
               : Kind::own;
  }

  using Key = std::pair<StringId, StringId>;

  EvlistState& state_;
  const Naming& naming_;
  PagedVector<std::uint32_t, LocationId> by_location_;
  std::unordered_map<Key, std::uint32_t, absl::Hash<Key>> ids_;
  std::vector<Kind> kinds_;
};

}  // namespace PERFHIST_NAMESPACE::requests
