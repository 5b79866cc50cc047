#pragma once
#include <optional>
#include <string>
#include <vector>

#include "browser/outline.hpp"

namespace cli {

/// What the user has asked the browser to show. It is a value, so a choice that fails is undone by a copy.
struct Choices {
  struct Zoom {
    std::uint32_t kind;  ///< enum ph_filter_kind
    std::string text;
    std::int64_t number = 0;
    std::vector<LineId> place;  ///< Where the cursor was.
  };

  explicit Choices(const HistsFlags& flags);

  /// Makes `flags` say the same. Their filters then point into this.
  void apply(HistsFlags& flags) const;
  /// The zooms, for the title.
  std::string describe() const;

  std::vector<Zoom> zooms;  ///< At most one of a kind.
  std::optional<std::string> sort, fields;
  std::optional<bool> children;
  std::optional<CallchainFlags::Order> order;
  double percent_limit;
  std::size_t table = 0;  ///< Which event or group.
  bool hierarchy, relative;
  bool streams = false;
};

}  // namespace cli
