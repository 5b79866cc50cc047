#include "read/base/format.hpp"
#include "read/json/trace_events.hpp"

namespace PERFHIST_NAMESPACE {

Status read_spans(Evlist& evlist, const std::string& path) {
  using namespace read;
  PERFHIST_TRY(evlist.add_spans({}));
  try {
    Input input(path);
    const std::optional<std::string> unpacked = unpack_if_compressed(input);
    const std::string_view text = unpacked ? *unpacked : input.whole();
    if (text.find_first_not_of(" \t\r\n") == text.npos) fail(ErrorCode::format, "the file is empty");
    if (text.substr(0, 4).find('\0') != text.npos)
      fail(ErrorCode::format, "it is not UTF-8 text, as Chrome's trace-event JSON is");
    read_trace_events(evlist, text, source_name(path));
    check(check_spans(evlist));
    return {};
  } catch (const ReadError& error) {
    return located(source_name(path), error).status;
  }
}

}  // namespace PERFHIST_NAMESPACE
