#include <absl/strings/str_join.h>

#include <algorithm>

#include "write/format.hpp"

namespace PERFHIST_NAMESPACE {
namespace write {

const Format& find_format(std::string_view name) {
  static constexpr Format kFormats[] = {
      {"pprof", write_pprof, nullptr, nullptr},
      {"folded", write_folded, nullptr, nullptr},
      {"text", write_text, write_text, write_verdict_text},
      {"json", write_json, write_json, write_verdict_json},
      {"html", write_html, write_html, write_verdict_html},
      {"markdown", nullptr, nullptr, write_verdict_markdown},
  };
  const auto* found = std::ranges::find(kFormats, name, &Format::name);
  if (found != std::end(kFormats)) return *found;
  const auto append_name = [](std::string* names, const Format& format) { *names += format.name; };
  throw UsageError("unknown format '" + std::string(name) + "'; the formats are " +
                   absl::StrJoin(kFormats, ", ", append_name));
}

namespace {

void write_job(const Job& job) {
  const Format& format = find_format(job.options.format);
  if (format.write_one == nullptr) throw UsageError("only a verdict can be written as " + job.options.format);
  const auto write = job.profiles.size() > 1 ? format.write_diff : format.write_one;
  if (write == nullptr) throw UsageError("a diff needs a report's format, such as text");
  for (const Profile& profile : job.profiles) {
    if (profile.evlist == nullptr) throw UsageError(profile.name + " has no evlist");
  }
  write(job);
}

}  // namespace
}  // namespace write

Status write_profile(const Profile& profile, const Sink& sink, const WriteOptions& options) {
  return analysis::attempt([&] { write::write_job({{&profile, 1}, options, sink}); });
}

Status write_diff(std::span<const Profile> profiles, const Sink& sink, const WriteOptions& options) {
  if (profiles.size() < 2) return {ErrorCode::invalid, "a diff needs a baseline and another profile"};
  return analysis::attempt([&] { write::write_job({profiles, options, sink}); });
}

}  // namespace PERFHIST_NAMESPACE
