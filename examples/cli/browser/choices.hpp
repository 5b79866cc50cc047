#pragma once
#include <optional>
#include <string>
#include <vector>

#include "base/library.hpp"
#include "browser/viewport.hpp"

namespace cli {

/// What the user has asked the browser to show. A change that fails is undone by restoring a copy.
struct Choices {
  /// The filters of one kind.
  struct Zoom {
    static Zoom of(const Filter& only) { return {only.kind, {only}}; }

    /// For the title and the menu.
    std::string describe() const;

    FilterKind kind;
    std::vector<Filter> filters;
    Place place = {};  ///< Where the cursor was.
  };

  /// The command line's filters become zooms, which the user can leave.
  explicit Choices(const WriteOptions& options);

  void apply(WriteOptions& options) const;
  /// The zooms, for the title.
  std::string describe() const;
  /// Replaces the zoom of its kind.
  void zoom_in(Zoom zoom);
  void leave(FilterKind kind);
  /// Null if there is none.
  const Zoom* zoom_of(FilterKind kind) const;

  std::vector<Zoom> zooms;  ///< At most one of a kind, the latest last.
  std::optional<std::string> sort, fields;
  std::optional<bool> children;
  std::optional<ChainOrder> order;
  double percent_limit;
  std::size_t table = 0;  ///< Which event or group.
  bool hierarchy, relative;
  bool streams = false, whole_names = false;
};

}  // namespace cli
