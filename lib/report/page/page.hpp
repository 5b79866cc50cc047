// The HTML page: one file that holds its data, script and style, and makes no request.
#pragma once
#include <optional>
#include <string>
#include <vector>

#include "report/base/output.hpp"
#include "report/verdict/verdict.hpp"

namespace PERFHIST_NAMESPACE::report {

struct Page {
  /// One profile. A page has one side, or a baseline and a second side.
  struct Side {
    std::string name;
    Evlist* evlist;
    bool is_truncated = false;
  };

  std::vector<Side> sides;
  std::vector<EventSet> events;  ///< The first is shown first.
  const ViewSettings& view;
  /// With a verdict, each side is the sum of its runs, and all shares are of the base's total.
  const Verdict* verdict = nullptr;
  std::uint32_t kept = 0;                             ///< The enum ph_dimension that every side keeps.
  std::optional<ph_annotation_opts> annotation = {};  ///< With none, the page has no source.
  std::uint32_t jobs = 1;
};

void write_page(const Page& page, Output& out);

}  // namespace PERFHIST_NAMESPACE::report
