#pragma once
#include <string>
#include <vector>

#include "diff/pairing.hpp"
#include "hists_output.hpp"
#include "stream_flags.hpp"

namespace cli {

struct DiffFlags {
  enum class Subject { kEntries, kBlocks, kStreams };

  InputFlags input;
  HistsFlags hists;
  StreamFlags streams;
  Pairing pairing;
  std::vector<std::string> paths;
  Subject subject = Subject::kEntries;
  ph_diff_opts opts{.sz = sizeof(ph_diff_opts), .baseline_weight = 1, .weight = 1, .order = 1};
  std::string separator;
  std::optional<std::string> html;
  bool periods = false;
  bool formula = false;
  bool json = false;

  Flags flags();
  /// Applies diff's defaults, and throws UsageError on flags that do not go together.
  void settle();
  TextStyle style() const { return {.separator = separator, .headers = !input.quiet}; }

  /// The header of a later side's column: `name`, with its number if there are several.
  std::string header(const char* name, std::uint32_t side) const {
    return paths.size() > 2 ? name + ("/" + std::to_string(side)) : name;
  }

 private:
  void parse_compute(const std::string& text);
  void refuse_flags_of_other_subjects() const;

  std::vector<std::string> given_;
};

}  // namespace cli
