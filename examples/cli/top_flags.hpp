#pragma once
#include "hists_view.hpp"
#include "refresh_source.hpp"

namespace cli {

struct TopFlags {
  InputFlags input;
  HistsFlags hists;
  LiveOptions live;
  std::uint64_t delay = 2'000'000'000;  ///< Nanoseconds.
  std::uint32_t max_refreshes = 0;      ///< 0 for no limit.
  bool zero = false;
  bool json = false;
  bool tui = false;

  Flags flags();
  /// Applies top's own defaults, once all flags are in. Throws UsageError on flags that conflict.
  void settle();
  bool replays() const { return was_given("--input"); }

 private:
  bool was_given(std::string_view long_name) const;
  void settle_source();
  void settle_view();

  std::vector<std::string_view> given_;
};

}  // namespace cli
