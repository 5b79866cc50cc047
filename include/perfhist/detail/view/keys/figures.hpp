// The table of figures: an entry's numbers, which a hists is ordered by and a report shows.
#pragma once
#include <array>
#include <cstdint>
#include <string_view>

#include "perfhist/distribution.hpp"
#include "perfhist/hist_entry.hpp"

namespace PERFHIST_NAMESPACE::detail {

struct Figure {
  std::string_view name;  ///< As in -s, -F and `HistsOptions::order`.
  const char* header;
  bool is_share = false;  ///< It is shown as a percentage of the base.
  std::int64_t (*counter)(const HistEntry&) = nullptr;
  double percentile = 0;  ///< With no `counter`: the figure is this percentile of the entry's distribution.

  /// Such a figure is of single samples, so decay does not scale it.
  bool is_of_distribution() const { return counter == nullptr; }
};

namespace figures {

inline constexpr Figure overhead{"overhead", "Overhead", true,
                                 [](const HistEntry& e) { return e.self.period; }};
inline constexpr Figure sys{"overhead_sys", "sys", true, [](const HistEntry& e) { return e.period_sys; }};
inline constexpr Figure us{"overhead_us", "usr", true, [](const HistEntry& e) { return e.period_us; }};
inline constexpr Figure guest_sys{"overhead_guest_sys", "guest sys", true,
                                  [](const HistEntry& e) { return e.period_guest_sys; }};
inline constexpr Figure guest_us{"overhead_guest_us", "guest usr", true,
                                 [](const HistEntry& e) { return e.period_guest_us; }};
inline constexpr Figure children{"overhead_children", "Children", true,
                                 [](const HistEntry& e) { return e.children.period; }};
inline constexpr Figure sample{"sample", "Samples", false, [](const HistEntry& e) { return e.self.count; }};
inline constexpr Figure period{"period", "Period", false, [](const HistEntry& e) { return e.self.period; }};
inline constexpr Figure max{.name = "max", .header = "Max", .percentile = 100};
inline constexpr Figure p50{.name = "p50", .header = "p50", .percentile = 50};
inline constexpr Figure p99{.name = "p99", .header = "p99", .percentile = 99};

}  // namespace figures

/// perf's come first and in its order, which settles a prefix of several as perf does.
inline constexpr std::array kFigures = {&figures::overhead,  &figures::sys,      &figures::us,
                                        &figures::guest_sys, &figures::guest_us, &figures::children,
                                        &figures::sample,    &figures::period,   &figures::max,
                                        &figures::p50,       &figures::p99};

}  // namespace PERFHIST_NAMESPACE::detail
