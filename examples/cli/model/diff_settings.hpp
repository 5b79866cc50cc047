#pragma once
#include <string>
#include <vector>

#include "model/hists_view.hpp"
#include "model/pairing.hpp"
#include "model/stream_settings.hpp"

namespace cli {

/// What `diff` is asked for.
struct DiffSettings {
  enum class Subject { kEntries, kBlocks, kStreams };

  InputSettings input;
  HistsSettings hists;
  StreamSettings streams;
  Pairing pairing;
  std::vector<std::string> paths;
  Subject subject = Subject::kEntries;
  ph_diff_opts opts{.sz = sizeof(ph_diff_opts), .baseline_weight = 1, .weight = 1, .order = 1};
  std::string separator;
  std::optional<std::string> html;
  bool periods = false;
  bool formula = false;
  bool json = false;

  /// The header of a side's column: `name`, followed by the side's number if there are over two files.
  std::string header(const char* name, std::uint32_t side) const {
    return paths.size() > 2 ? name + ("/" + std::to_string(side)) : name;
  }
};

}  // namespace cli
