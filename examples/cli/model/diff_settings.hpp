#pragma once
#include <deque>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "base/console.hpp"
#include "model/profile_file.hpp"
#include "report/model/report_settings.hpp"

namespace cli {

/// What `diff` and `compare` are asked for.
struct DiffSettings : ReportSettings {
  InputSettings input;
  std::vector<std::string> paths;
  /// From `--time A:B`: each file's ranges, and their text. Empty if `input` has those of all files.
  std::vector<std::pair<std::vector<ph_time_range>, std::string>> times_of_files;
  std::vector<std::string> event_names;  ///< None, one for all files, or one for each.
  std::deque<std::string> alias_texts;
  std::set<std::string> unseen_names;  ///< Those of --rename that no profile has had so far.
  std::optional<std::string> html;
  bool tui = false;

  /// Treats two binaries as the same one. Only the last part of each path counts.
  void rename(const std::string& old_path, const std::string& new_path) {
    const auto keep = [this](const std::string& path) {
      return alias_texts.emplace_back(path.substr(path.rfind('/') + 1)).c_str();
    };
    hists.view.aliases.push_back({sizeof(ph_dso_alias), keep(old_path), keep(new_path)});
    unseen_names.insert(alias_texts.end() - 2, alias_texts.end());
  }

  /// `dimensions` are those that the profile keeps.
  void note_names_in(const Profile& profile, std::uint32_t dimensions) {
    for (const Event& event : profile.events) {
      if (unseen_names.empty()) return;
      const std::uint32_t flags = (dimensions & PH_DIM_CALLCHAIN) != 0 ? std::uint32_t{PH_HISTS_CHILDREN} : 0;
      const Hists objects(event.evsel, {.sz = sizeof(ph_hists_opts), .sort = "dso", .flags = flags});
      for (std::uint32_t entry = 0; entry < objects.info().nr_entries; ++entry)
        unseen_names.erase(objects.key(entry, 0).text);
    }
  }

  void warn_of_unseen_names() const {
    for (const std::string& name : unseen_names) {
      if (!input.quiet)
        tell_user("warning: --rename names " + name + ", but no sample is in a binary of that name");
    }
  }

  void choose_events(std::span<ProfileFile> profiles) const {
    if (event_names.empty()) return;
    if (event_names.size() != 1 && event_names.size() != profiles.size())
      throw UsageError("give --event once, or once for each file");
    for (std::size_t index = 0; index < profiles.size(); ++index)
      profiles[index].chosen_event = event_names[index % event_names.size()];
  }
};

}  // namespace cli
