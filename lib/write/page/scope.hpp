#pragma once
#include <span>
#include <string>
#include <vector>

#include "analysis/base/function_ids.hpp"
#include "write/base/json.hpp"
#include "write/page/page.hpp"

namespace PERFHIST_NAMESPACE::write {

/// The samples of one event that a reader can choose: all of them, a command's or a thread's.
struct Scope {
  enum class Kind { kAll, kCommand, kThread };

  Kind kind = Kind::kAll;
  std::string name;
  std::int64_t tid = -1;
  double share = 1;                ///< The largest that it has on any side.
  std::vector<double> bases = {};  ///< By side: what its shares are of.
};

/// An event of a page, and the view through which all of its figures are made.
class PageEvent {
 public:
  PageEvent(const Page& page, const EventSet& events);

  const Page& page() const { return page_; }
  const EventSet& events() const { return events_; }
  /// The first is of all samples. Then come the hottest commands and threads.
  const std::vector<Scope>& scopes() const { return scopes_; }
  /// How many runs, at the base's pace, a side is the sum of.
  double nr_runs(std::size_t side) const;
  bool has_scopes(Scope::Kind kind) const;
  bool has_chains() const;
  /// Whether a filter hides some functions, which then have no row although they are in paths.
  bool filters_functions() const;

  Hists create_hists(std::size_t side, const std::string& sort, std::uint32_t flags = 0) const;
  Hists create_hists(std::size_t side, const std::string& sort, const ph_hist_entry_ops& ops,
                     std::uint32_t flags) const;
  /// A hists for each side, paired.
  DiffOf<Hists> create_diff(const std::string& sort) const;
  /// The view of a scope, which points into `filters`.
  ViewOptions view_of(const Scope& scope, std::vector<Filter>& filters) const;

  std::size_t nr_unlisted_commands = 0, nr_unlisted_threads = 0;

 private:
  /// `all` has the key comm, and pid too for threads. Returns how many had no room.
  std::size_t add_scopes(Scope::Kind kind, const DiffOf<Hists>& all);
  double base_of(const Scope& scope, std::uint32_t side) const;

  const Page& page_;
  const EventSet& events_;
  ViewOptions view_;
  std::vector<Scope> scopes_;
};

}  // namespace PERFHIST_NAMESPACE::write
