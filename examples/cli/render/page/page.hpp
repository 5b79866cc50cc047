// The HTML page: one file that holds its data, script and style, and makes no request.
#pragma once
#include <span>
#include <string>
#include <vector>

#include "base/output_file.hpp"
#include "model/verdict.hpp"

namespace cli {

struct Page {
  /// One profile. A page has one side, or a baseline and a second side.
  struct Side {
    std::string name;
    Evlist* evlist;
  };

  std::vector<Side> sides;
  std::vector<EventSet> events;  ///< The first is shown first.
  const ViewSettings& view;
  /// With a verdict, each side is the sum of its runs, and all shares are of the base's total.
  const Verdict* verdict = nullptr;
};

inline std::string name_of_files(std::span<const std::string> paths) {
  return paths[0] + (paths.size() > 1 ? " and " + std::to_string(paths.size() - 1) + " more" : "");
}

/// What a page uses of each sample.
Needs page_needs(const ViewSettings& view);

/// Writes the page and commits the file.
void write_page(const Page& page, OutputFile& file);

}  // namespace cli
