// The columns that `perf script -F` puts around a sample's own frame. Texts are trimmed parts of a line.
#pragma once
#include <optional>
#include <string_view>

#include "read/script/line.hpp"

namespace PERFHIST_NAMESPACE::read::script {

/// `text` without the columns that follow a frame: registers, branches, the instruction, the physical address
/// and page sizes. It was `indent` blanks into its line.
std::string_view without_last_columns(std::string_view text, std::size_t indent = 1);

struct OwnFrame {
  std::optional<FrameLine> frame;
  bool is_unclear = false;  ///< Another reading of the columns is as likely.
};

/// Finds the frame in the rest of a header, among a tracepoint's fields, a data address, its source and
/// weights.
OwnFrame find_own_frame(const HeaderLine& header);

}  // namespace PERFHIST_NAMESPACE::read::script
