#pragma once
#include <array>
#include <map>
#include <string>

#include "analysis/verdict/verdict.hpp"
#include "perfhist/hists.hpp"

namespace PERFHIST_NAMESPACE::analysis {

/// The lines of the hot functions of one run, to name the one that a regression lies on.
class LineGains {
 public:
  /// `functions` are the event's, by Self.
  void add(Evsel& event, const Hists& functions, std::size_t side, const ViewOptions& view);
  bool empty() const { return functions_.empty(); }

  /// Gives each regression its line, unless the two builds' lines do not seem to pair.
  static void explain(std::span<const LineGains> runs, Verdict& verdict, const RunTable& table);

 private:
  struct Side {
    std::string file;
    std::uint32_t entry_line = 0;
    bool has_namesakes = false;
    std::map<std::uint32_t, double> periods;  ///< By line, as parts of the function's Self.
    double nr_parts = 1;                      ///< How many such functions were summed.
  };
  using Key = std::array<std::string, 3>;  ///< A function, its object and an event.

  static void add_side(Side& sum, const Side& part);

  std::map<Key, std::array<Side, 2>> functions_;
};

}  // namespace PERFHIST_NAMESPACE::analysis
