#include "read/base/format.hpp"
#include "read/perf/file_layout.hpp"
#include "read/perf/pipe_layout.hpp"
#include "read/perf/preamble.hpp"

namespace PERFHIST_NAMESPACE::read {
namespace {

void read_pipe_layout(Input& input, Destination& destination) {
  perf::PipeReader reader(destination);
  reader.set_file(input);
  for (std::string_view piece; !(piece = input.next_piece()).empty();) {
    destination.report_progress(input.position(), input.known_size());
    reader.feed(piece);
    if (destination.options().header_only && reader.has_samples()) return reader.finish_header();
  }
  reader.finish();
}

void read_perf_data(Input& input, Destination& destination) {
  const std::string start = input.read(0, perf::kPreambleSize);
  if (start.size() == perf::kPreambleSize && perf::parse_preamble(start).header_size == perf::kPreambleSize) {
    read_pipe_layout(input, destination);
  } else {
    perf::read_file_layout(input, destination);
  }
}

}  // namespace

const Format kPerfData = {"perf.data", perf::has_magic, read_perf_data};

}  // namespace PERFHIST_NAMESPACE::read
