#pragma once
#include <optional>
#include <string>
#include <vector>

#include "base/library.hpp"
#include "browser/viewport.hpp"
#include "report/model/callchain_settings.hpp"
#include "report/model/hists_view.hpp"

namespace cli {

/// What the user has asked the browser to show. A change that fails is undone by restoring a copy.
struct Choices {
  /// The filters of one kind.
  struct Zoom {
    /// As in a ph_filter.
    struct Value {
      std::optional<std::string> text;
      std::int64_t min = 0, max = 0;
      std::string key = {};
    };

    /// For the title and the menu.
    std::string describe() const;

    std::uint32_t kind;  ///< enum ph_filter_kind
    std::vector<Value> values;
    Place place = {};  ///< Where the cursor was.
  };

  /// Takes the command line's filters out of `settings`. They become zooms, which the user can leave.
  explicit Choices(HistsSettings& settings);

  /// Writes the choices into `settings`, whose filters then point into this object.
  void apply(HistsSettings& settings) const;
  /// The zooms, for the title.
  std::string describe() const;
  /// Replaces the zoom of its kind.
  void zoom_in(Zoom zoom);
  void leave(std::uint32_t kind);
  /// Null if there is none.
  const Zoom* zoom_of(std::uint32_t kind) const;

  std::vector<Zoom> zooms;  ///< At most one of a kind, the latest last.
  std::optional<std::string> sort, fields;
  std::optional<bool> children;
  std::optional<CallchainSettings::Order> order;
  double percent_limit;
  std::size_t table = 0;  ///< Which event or group.
  bool hierarchy, relative;
  bool streams = false;
};

}  // namespace cli
