// The HTML page: one file that holds its data, script and style, and makes no request.
#pragma once
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "analysis/base/pairing.hpp"
#include "perfhist/annotation.hpp"
#include "write/base/output.hpp"

namespace PERFHIST_NAMESPACE::analysis {
struct Verdict;
}

namespace PERFHIST_NAMESPACE::write {

struct Page {
  std::span<const ShownProfile> sides;  ///< One profile, or a baseline and a second one.
  std::vector<EventSet> events;         ///< The first is shown first.
  const ViewOptions& view;
  /// With a verdict, each side is the sum of its runs, and all shares are of the base's total.
  const Verdict* verdict = nullptr;
  /// With none, the page has no source. A `max_functions` of 0 means 20.
  std::optional<AnnotationOptions> annotation = {};
  std::uint32_t jobs = 1;
};

void write_page(const Page& page, Output& out);

}  // namespace PERFHIST_NAMESPACE::write
