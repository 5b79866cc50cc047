#include "commands/show.hpp"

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

/// To free symbols and unwind rules one by one takes a tenth of a report, and exiting frees them all at once.
/// They stay reachable, so that a leak checker can tell them from leaks.
static void leave_to_exit(Evlist& evlist) {
  static auto& left = *new std::vector<ph_evlist*>;
  left.push_back(evlist.release());
}

int show(std::span<ProfileFile> profiles, Output& out, const std::function<void()>& print) {
  try {
    print();
    out.flush();
    for (const ProfileFile& profile : profiles) {
      for (const std::string& message : profile.messages()) tell_user(message);
    }
  } catch (const OutputClosed&) {  // NOLINT(bugprone-empty-catch)
    // The pipe was closed early. Skip the warnings, but still report a truncation.
  }
  int code = kDone;
  for (ProfileFile& profile : profiles) {
    leave_to_exit(profile.evlist);
    if (!profile.truncation()) continue;
    tell_user(*profile.truncation());
    code = kFailed;
  }
  if (code != kDone) tell_user("the output covers only the samples that were whole");
  return code;
}

}  // namespace cli
