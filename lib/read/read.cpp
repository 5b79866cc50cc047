#include <array>

#include "read/format.hpp"

namespace perfhist {
namespace read {
namespace {

constexpr std::array kFormats = {&kPerfData};

const Format& format_of(Input& input) {
  const std::string first_bytes = input.read(0, 4096);
  if (first_bytes.empty()) fail(ErrorCode::format, "the file is empty");
  std::string known;
  for (const Format* format : kFormats) {
    if (format->recognizes(first_bytes)) return *format;
    known.append(known.empty() ? "" : ", ").append(format->name);
  }
  fail(ErrorCode::format, "not a profile in a known format (" + known + ")");
}

}  // namespace

Status read_path(const std::string& path, Destination& destination) {
  try {
    destination.check_options();
    Input input(path);
    format_of(input).read(input, destination);
    return {};
  } catch (const ReadError& error) {
    return located(path, error).status;
  }
}

}  // namespace read

Status read_profile(Evlist& evlist, const std::string& path, const ReadOptions& options) {
  read::Destination destination(evlist, options, path);
  return read::read_path(path, destination);
}

}  // namespace perfhist
