#pragma once
#include <optional>
#include <string>
#include <vector>

#include "base/library.hpp"
#include "browser/outline.hpp"
#include "report/model/callchain_settings.hpp"
#include "report/model/hists_view.hpp"

namespace cli {

/// What the user has asked the browser to show. A change that fails is undone by restoring a copy.
struct Choices {
  struct Zoom {
    std::uint32_t kind;  ///< enum ph_filter_kind
    std::string text;
    std::int64_t number = 0;
    std::vector<LineId> place;  ///< Where the cursor was.
  };

  explicit Choices(const HistsSettings& settings);

  /// Writes the choices into `settings`, whose filters then point into this object.
  void apply(HistsSettings& settings) const;
  /// The zooms, for the title.
  std::string describe() const;

  std::vector<Zoom> zooms;  ///< At most one of a kind.
  std::optional<std::string> sort, fields;
  std::optional<bool> children;
  std::optional<CallchainSettings::Order> order;
  double percent_limit;
  std::size_t table = 0;  ///< Which event or group.
  bool hierarchy, relative;
  bool streams = false;
};

}  // namespace cli
