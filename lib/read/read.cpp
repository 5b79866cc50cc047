#include <absl/strings/str_join.h>

#include <algorithm>
#include <array>

#include "read/base/format.hpp"

namespace PERFHIST_NAMESPACE {
namespace read {
namespace {

/// The first that recognizes the content reads it.
constexpr std::array kFormats = {&kPerfData,   &kGzip,     &kZstd,      &kGperftools, &kOtlp,  &kPprof,
                                 &kCpuProfile, &kHeapText, &kStackText, &kPerfScript, &kFolded};

const Format& format_of(Input& input) {
  // A live stream of perf's should not wait for more than its magic.
  if (kPerfData.recognizes(input.read(0, 8))) return kPerfData;
  const std::string head = input.read(0, kHeadSize);
  if (head.empty()) fail(ErrorCode::format, "the file is empty");
  if (const char* refusal = refusal_of(head)) fail(ErrorCode::format, refusal);
  if (const Format* format = find_format(head)) return *format;
  const std::string known = absl::StrJoin(
      kFormats, ", ", [](std::string* out, const Format* format) { out->append(format->name); });
  fail(ErrorCode::format, "not a profile in a known format (" + known + ")");
}

template <typename Source>
Status read_source(const Source& source, const std::string& name, Destination& destination) {
  try {
    destination.check_options();
    Input input(source);
    read_input(input, destination);
    return {};
  } catch (const ReadError& error) {
    destination.add_gaps({.is_truncated = error.status.code() == ErrorCode::truncated});
    return located(name, error).status;
  }
}

}  // namespace

const Format* find_format(std::string_view head) {
  const auto* found =
      std::ranges::find_if(kFormats, [&](const Format* format) { return format->recognizes(head); });
  return found != kFormats.end() ? *found : nullptr;
}

void read_input(Input& input, Destination& destination) {
  const Format& format = format_of(input);
  const bool is_packed = &format == &kGzip || &format == &kZstd;
  if (!is_packed && &format != &kPerfData) destination.take_only_samples();
  if (!is_packed) destination.describe("format", format.name);
  format.read(input, destination);
  destination.check_chosen_events();
  destination.add_time_span(0, 0);  // For a format that has times but no date.
}

Status read_path(const std::string& path, Destination& destination) {
  return read_source(path, source_name(path), destination);
}

}  // namespace read

Status read_profile(Evlist& evlist, const std::string& path, const ReadOptions& options) {
  read::Destination destination(evlist, options, read::source_name(path));
  return read::read_path(path, destination);
}

Status read_profile_bytes(Evlist& evlist, std::string_view bytes, const ReadOptions& options) {
  const std::string name = "the profile in memory";
  read::Destination destination(evlist, options, name);
  return read::read_source(std::span<const char>(bytes), name, destination);
}

}  // namespace PERFHIST_NAMESPACE
