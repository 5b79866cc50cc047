#include <absl/strings/str_join.h>

#include <algorithm>

#include "write/format.hpp"
#include "write/stored/sides.hpp"

namespace PERFHIST_NAMESPACE {
namespace write {

const Format& find_format(std::string_view name) {
  static constexpr Format kFormats[] = {
      {"pprof", Content::samples, write_pprof, nullptr, nullptr},
      {"otlp", Content::samples, write_otlp, nullptr, nullptr},
      {"folded", Content::stacks, write_folded, nullptr, nullptr},
      {"text", Content::subject, write_text, write_text, write_verdict_text},
      {"json", Content::subject, write_json, write_json, write_verdict_json},
      {"html", Content::page, write_html, write_html, write_verdict_html},
      {"summary", Content::subject, write_summary, nullptr, nullptr},
      {"markdown", Content::subject, nullptr, nullptr, write_verdict_markdown},
  };
  const auto* found = std::ranges::find(kFormats, name, &Format::name);
  if (found != std::end(kFormats)) return *found;
  const auto append_name = [](std::string* names, const Format& format) { *names += format.name; };
  throw UsageError("unknown format '" + std::string(name) + "'; the formats are " +
                   absl::StrJoin(kFormats, ", ", append_name));
}

const Format& format_of(const WriteOptions& options, bool is_diff) {
  const Format& format = find_format(options.format);
  if (format.write_one == nullptr) throw UsageError("only a verdict can be written as " + options.format);
  if (is_diff && format.write_diff == nullptr)
    throw UsageError("a diff needs a report's format: text, json or html");
  return format;
}

namespace {

void write_job(const Job& job) {
  const bool is_diff = job.profiles.size() > 1;
  const Format& format = format_of(job.options, is_diff);
  for (const Profile& profile : job.profiles) {
    if (profile.evlist == nullptr) throw UsageError(profile.name + " has no evlist");
  }
  JobSides sides(job, format.content);
  (is_diff ? format.write_diff : format.write_one)({sides.profiles(), job.options, job.sink});
  sides.hand_back_warnings();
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
