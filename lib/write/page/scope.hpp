#pragma once
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "analysis/base/function_ids.hpp"
#include "perfhist/hists.hpp"
#include "write/base/json.hpp"
#include "write/page/page.hpp"

namespace PERFHIST_NAMESPACE::write {

/// The samples of one event that a reader can choose: all of them, a command's, a thread's, or those with a
/// label.
struct Scope {
  enum class Kind { kAll, kCommand, kThread, kLabel };

  Kind kind = Kind::kAll;
  std::string name;
  std::int64_t tid = -1;
  double share = 1;                ///< The largest that it has on any side.
  std::vector<double> bases = {};  ///< By side: what its shares are of.
  std::string key = {};            ///< Of a label, whose value is `name`.
};

/// An event of a page, and the view through which all of its figures are made.
class PageEvent {
 public:
  PageEvent(const Page& page, const EventSet& events);

  const Page& page() const { return page_; }
  const EventSet& events() const { return events_; }
  /// The first is of all samples. Then come the hottest commands and threads, and the labels.
  const std::vector<Scope>& scopes() const { return scopes_; }
  /// Those that have scopes.
  const std::vector<std::string>& label_keys() const { return label_keys_; }
  /// The view of all samples.
  const ViewOptions& view() const { return view_; }
  ViewOptions view_of(const Scope& scope) const;
  /// What a side's figures are divided by, to be those of one run.
  double nr_runs(std::size_t side) const;
  bool has_scopes(Scope::Kind kind) const;
  bool keeps(std::uint32_t dimension) const { return (kept_ & dimension) != 0; }
  bool has_chains() const;
  /// Whether a filter hides some functions, which then have no row although they are in paths.
  bool filters_functions() const;

  /// A hists for each side.
  std::vector<Hists> group_by(const std::string& sort) const;

  std::size_t nr_unlisted_commands = 0, nr_unlisted_threads = 0;

 private:
  /// `sides` have the key comm, and pid too for threads. Returns how many scopes were left out.
  std::size_t add_scopes(Scope::Kind kind, std::span<const Hists> sides);
  void add_label_scopes();
  std::vector<Scope> scopes_of_label(const std::string& key) const;
  double base_of(const Scope& scope, std::size_t side) const;

  const Page& page_;
  const EventSet& events_;
  std::uint32_t kept_;
  ViewOptions view_;
  std::vector<Scope> scopes_;
  std::vector<std::string> label_keys_;
};

}  // namespace PERFHIST_NAMESPACE::write
