// What a command that shows hists is asked for, from its flags to the hists of each event.
#pragma once
#include "callchain_flags.hpp"
#include "fields.hpp"
#include "profile.hpp"
#include "view_flags.hpp"

namespace cli {

struct HistsFlags {
  FieldFlags fields;
  CallchainFlags callchain;
  ViewFlags view;
  std::optional<bool> children;  ///< If not given: on, but for a hierarchy.
  double percent_limit = 0;
  std::uint32_t max_entries = UINT32_MAX;
  std::uint64_t time_quantum = 100'000'000;

  Flags flags();
};

/// The flags, settled for a profile with or without callchains. They must outlive it.
class HistsView {
 public:
  HistsView(const HistsFlags& flags, bool has_callchains);

  /// What to keep of a profile that is yet to be read. Throws UsageError if no profile could satisfy `flags`.
  static Needs needs(const HistsFlags& flags);

  const HistsFlags& flags() const { return flags_; }
  const Fields& fields() const { return fields_; }
  bool children() const { return children_; }
  bool callchains() const { return callchains_; }
  bool callee_order() const;

  Hists create_hists(ph_evsel* evsel) const;
  /// The entries that reach the percent limit, in order.
  std::vector<std::uint32_t> shown_entries(const Hists& hists) const;

 private:
  const HistsFlags& flags_;
  bool children_;
  bool callchains_;
  Fields fields_;
};

}  // namespace cli
