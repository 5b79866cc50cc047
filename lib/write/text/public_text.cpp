// The wording of reports, for hosts.
#include "perfhist/text.hpp"
#include "write/base/json.hpp"
#include "write/model/spikes.hpp"
#include "write/text/annotation_text.hpp"
#include "write/text/diff_table.hpp"
#include "write/text/names.hpp"

namespace PERFHIST_NAMESPACE {

std::string json_string(std::string_view text) {
  std::string quoted;
  write::Output out([&](std::string_view bytes) { quoted += bytes; });
  write::Json(out).string(text);
  out.flush();
  return quoted;
}

std::string to_text(const Frame& frame, FrameKey frame_key) {
  std::string text;
  write::append_stream_frame(text, frame, frame_key);
  return text;
}

std::string to_text(const BranchStats& stats) {
  std::string text;
  write::append_branch_stats(text, stats);
  return text;
}

std::string to_text(const Unpaired& unpaired) { return write::unpaired_text(unpaired); }

std::string to_text(const AnnotatedFunction& function, const Totals& totals) {
  return write::listing_of(function, totals, !function.instructions.empty());
}

std::string to_text(ThreadState state) { return std::string(write::name_of(state)); }

}  // namespace PERFHIST_NAMESPACE
