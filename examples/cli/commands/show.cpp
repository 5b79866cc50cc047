#include "commands/show.hpp"

#include <filesystem>
#include <memory>

#include "base/errors.hpp"
#include "base/progress_bar.hpp"

namespace cli {

Progress start_progress_bar() {
  if (!ProgressBar::can_show()) return {};
  return [bar = std::make_shared<ProgressBar>()](std::uint64_t done, std::uint64_t total) {
    bar->update(done, total);
  };
}

ProfileFile& read_file(const InputSettings& input, const ReportPlan& plan, const std::string& path) {
  if (std::error_code error;
      path == "perf.data" && !input.unknown_key && !std::filesystem::exists(path, error) && !error)
    throw std::runtime_error("perf.data: No such file or directory; `perfhist run -- COMMAND` records one");
  return files_kept_until_exit().emplace_back(input, plan, path, start_progress_bar);
}

ProfileFile& read_one_event(Settings& settings) {
  InputSettings& input = settings.input;
  const bool is_named = !input.read.events.empty();
  if (!is_named) input.prefer_wall();
  ProfileFile& profile = read_file(input, take_usage(plan_profile(settings)), input.path);
  if (is_named && !profile.events().empty()) settings.event = profile.events()[0]->name();
  return profile;
}

int show(std::span<const ProfileFile> profiles, const std::function<void()>& print) {
  try {
    print();

    for (const ProfileFile& profile : profiles) {
      for (const std::string& message : profile.messages()) tell_user(message);
    }
  } catch (const OutputClosed&) {  // NOLINT(bugprone-empty-catch)
    // The pipe was closed early. Skip the warnings, but still report a truncation.
  }
  int code = kDone;
  for (const ProfileFile& profile : profiles) {
    if (!profile.truncation()) continue;
    tell_user(*profile.truncation());
    code = kFailed;
  }
  if (code != kDone) tell_user("the output covers only the samples that were whole");
  return code;
}

}  // namespace cli
