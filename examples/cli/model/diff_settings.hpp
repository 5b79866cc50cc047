#pragma once
#include <optional>
#include <perfhist/hists.hpp>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "base/console.hpp"
#include "model/settings.hpp"

namespace cli {

/// What `diff` and `compare` are asked for.
struct DiffSettings : Settings {
  std::vector<std::string> paths;
  /// From `--time A:B`: each file's ranges, and their text. Empty if `input` has those of all files.
  std::vector<std::pair<std::vector<TimeRange>, std::string>> times_of_files;
  std::vector<Filter> base_filters, new_filters;  ///< For the sides' own views.
  std::vector<std::string> event_names;           ///< None, one for all files, or one for each.

  std::set<std::string> unseen_names;  ///< Those of --rename that no profile has had so far.
  std::optional<std::string> html;
  bool tui = false;

  /// Treats two binaries as the same one. Only the last part of each path counts.
  void rename(const std::string& old_path, const std::string& new_path) {
    const auto name_in = [](const std::string& path) { return path.substr(path.rfind('/') + 1); };
    view.aliases.push_back({name_in(old_path), name_in(new_path)});
    unseen_names.insert({name_in(old_path), name_in(new_path)});
  }

  void note_names_in(const ProfileFile& profile, const ReportPlan& plan) {
    for (Evsel* sampled : profile.events()) {
      if (unseen_names.empty()) return;
      const Hists objects = take(
          create_hists(*sampled, {.sort = "dso", .children = (plan.dimensions & dimension::callchain) != 0}));
      for (const Hists::Item& object : objects) unseen_names.erase(std::string(object.key().text));
    }
  }

  void warn_of_unseen_names() const {
    for (const std::string& name : unseen_names) {
      if (!input.quiet) warn_user("--rename names " + name + ", but no sample is in a binary of that name");
    }
  }

  void choose_events(std::span<ProfileFile> profiles) const {
    if (event_names.empty()) return;
    if (event_names.size() != 1 && event_names.size() != profiles.size())
      throw UsageError("give --event once, or once for each file");
    for (std::size_t index = 0; index < profiles.size(); ++index)
      profiles[index].event = event_names[index % event_names.size()];
  }
};

}  // namespace cli
