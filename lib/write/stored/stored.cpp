#include "write/stored/stored.hpp"

#include <absl/strings/str_join.h>

#include <algorithm>

namespace PERFHIST_NAMESPACE::write {
namespace {

std::vector<const Evsel*> choose_evsels(const Evlist& evlist, const StoredFormat& format,
                                        const std::optional<std::string>& name, bool has_window) {
  std::vector<const Evsel*> chosen;
  std::vector<std::string> known;
  for (std::size_t index = 0; index < evlist.nr_evsels(); ++index) {
    const Evsel& evsel = evlist.evsel(index);
    if (name ? evsel.name() == *name : evsel.nr_rows() > 0 || (has_window && evsel.is_logged()))
      chosen.push_back(&evsel);
    known.push_back(evsel.name());
  }
  if (name && chosen.empty())
    throw UsageError("there is no event '" + *name + "'; the events are " + absl::StrJoin(known, ", "));
  if (chosen.empty() && evlist.nr_evsels() > 0) chosen.push_back(&evlist.evsel(0));
  if (!format.holds_one_event || chosen.size() < 2) return chosen;
  const auto preferred = std::ranges::find_if(chosen, &Evsel::is_default);
  return {preferred != chosen.end() ? *preferred : chosen[0]};
}

}  // namespace

void write_stored(const Job& job, const StoredFormat& format) {
  const WriteOptions& options = job.options;
  const Profile& profile = job.profiles[0];
  if (options.report.subject != Subject::entries)
    throw UsageError("a subject needs a report's format, such as text");
  if (options.view.table != Table::samples) throw UsageError("only the table of samples can be written");
  const std::vector<const Evsel*> evsels = choose_evsels(
      *profile.evlist, format, profile.event ? profile.event : options.event, options.view.has_window());
  if (options.info.time < 0 || options.info.duration < 0 || options.info.period < 0)
    throw UsageError("a profile's time, duration and period cannot be negative");
  ViewOptions view = options.view;
  if (options.addresses) {
    if (!format.holds_addresses) throw UsageError("only pprof and OTLP can have addresses in place of names");
    view.frame_key = FrameKey::function;
    if (view.inlines == Inlines::expanded) view.inlines = Inlines::as_given;
  }
  if (options.times && !format.holds_times) throw UsageError("only OTLP can have the times of samples");
  WriterPort port(*profile.evlist, view);
  must(port.open(evsels, options.addresses));
  if (format.holds_addresses) port.keep_allocators();
  if (options.times) must(port.use_log());
  format.write({port, evsels, job.sink, options});
  port.close();
}

}  // namespace PERFHIST_NAMESPACE::write
