// What the browser can look at: one evlist, or the difference between profiles.
#pragma once
#include <functional>

#include "browser/choices.hpp"

namespace cli {

/// One of a subject's tables.
struct Opened {
  std::unique_ptr<Outline> outline;  ///< Null if there are no samples.
  std::size_t nr_tables = 0;
  std::uint32_t recorded = 0;  ///< enum ph_evsel_flags
};

struct Browsed {
  HistsSettings& settings;  ///< The browser changes these.
  /// Takes a snapshot by the settings, of table `choices.table` modulo their number.
  std::function<Opened(const Choices& choices)> open;
  /// The lines and instructions of a function, as text. Empty if the subject has none to show.
  std::function<std::vector<std::string>(const Choices& choices, const char* function)> annotate = {};
  std::vector<std::string> header = {};  ///< What the profiles say about themselves.
};

/// `evlist()` is asked at each snapshot. `settings` must outlive the subject.
Browsed evlist_subject(ReportSettings& settings, const std::function<Evlist&()>& evlist);
/// Throws if the profiles have no event in common. They and `settings` must outlive the subject.
Browsed diff_subject(ReportSettings& settings, std::span<const Profile> profiles, const Warn& warn);

}  // namespace cli
