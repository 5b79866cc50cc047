// What the browser can look at: one evlist, or the difference between profiles.
#pragma once
#include <functional>

#include "browser/choices.hpp"

namespace cli {

/// One of a subject's tables.
struct Opened {
  std::unique_ptr<Outline> outline;  ///< Null if there are no samples.
  std::size_t nr_tables = 0;
  bool has_callchains = false;
  TableStyle style = {};
};

struct Browsed {
  WriteOptions& options;  ///< The browser changes these.
  /// Takes a snapshot by the options, of table `choices.table` modulo their number.
  std::function<Opened(const Choices& choices)> open;
  /// The lines and instructions of a function, as text. Empty if the subject has none to show.
  std::function<std::vector<std::string>(const Choices& choices, std::string_view function)> annotate = {};
  std::vector<std::string> header = {};  ///< What the profiles say about themselves.
};

/// `evlist()` is asked at each snapshot. `options` must outlive the subject.
Browsed evlist_subject(WriteOptions& options, const std::function<Evlist&()>& evlist);
/// Throws if the profiles have no event in common. Their evlists and `options` must outlive the subject.
Browsed diff_subject(WriteOptions& options, const std::vector<Profile>& profiles);

}  // namespace cli
