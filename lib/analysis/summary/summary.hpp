// What matters most in a profile, for a reader who has one screen.
#pragma once
#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "perfhist/evlist.hpp"
#include "perfhist/timeline.hpp"
#include "perfhist/view.hpp"

namespace PERFHIST_NAMESPACE::analysis {

/// A function that matters. Its self and total are those of a report.
struct Hotspot {
  std::string function, dso;
  bool is_inlined = false;
  std::int64_t self = 0, total = 0;
  /// What it is ranked by: its self or, for one of the program's own, that and the libraries' that it calls.
  std::int64_t charged = 0;
  std::string file = {};  ///< Of its hottest line, if that is known.
  std::uint32_t line = 0;
  /// Its hottest way through the program's own functions, outermost first. An empty name stands for wrappers.
  std::vector<std::string> way = {};
  std::string comm = {};  ///< Of the thread that has most of it.
};

/// The largest first.
struct Hotspots {
  std::vector<Hotspot> own, by_self;
  std::int64_t base = 0;  ///< What shares are of.
};

struct NamedAmount {
  std::string name;
  std::int64_t amount;
};

struct Summary {
  Evsel* event = nullptr;
  bool is_wall = false, is_filtered = false;
  std::uint64_t elapsed = 0;                  ///< In nanoseconds, or 0 if that is not known.
  std::array<std::int64_t, 4> by_state = {};  ///< Of all threads, by `ThreadState`.
  Weight running, unresolved;                 ///< Without waits, `running` is all.
  Hotspots hot;
  std::vector<NamedAmount> commands, objects;  ///< Of what ran, largest first.

  /// On the critical path of the first thread, or with no wake-ups in the main and the busy threads.
  Hotspots waits;
  std::vector<NamedAmount> path;  ///< The critical path by command. Empty with no wake-ups.

  std::optional<Timeline> timeline;
};

/// Periods are in units of 1/`scale()` of the event. Each list has at most `max_listed` functions. Throws
/// `Failure`.
Summary summarize(Evlist& evlist, Evsel& event, const ViewOptions& view, std::size_t max_listed);

}  // namespace PERFHIST_NAMESPACE::analysis
