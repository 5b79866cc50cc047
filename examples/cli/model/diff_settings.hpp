#pragma once
#include <deque>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "model/profile_file.hpp"
#include "report/model/report_settings.hpp"

namespace cli {

/// What `diff` and `compare` are asked for.
struct DiffSettings : ReportSettings {
  InputSettings input;
  std::vector<std::string> paths;
  std::vector<std::string> event_names;  ///< None, one for all files, or one for each.
  std::deque<std::string> alias_texts;
  std::optional<std::string> html;
  bool tui = false;

  /// Treats two binaries as the same one. Only the last part of each path counts.
  void rename(const std::string& old_path, const std::string& new_path) {
    const auto keep = [this](const std::string& path) {
      return alias_texts.emplace_back(path.substr(path.rfind('/') + 1)).c_str();
    };
    hists.view.aliases.push_back({sizeof(ph_dso_alias), keep(old_path), keep(new_path)});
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
