#include "write/stored/sides.hpp"

namespace PERFHIST_NAMESPACE::write {

JobSides::JobSides(const Job& job, Content content) : profiles_(job.profiles.begin(), job.profiles.end()) {
  using More = WantedLabels::More;
  const ViewOptions& view = job.options.view;
  for (Profile& profile : profiles_) {
    // The snapshots of a report get their own labels, unless the side is a copy, which has no spans.
    if (content == Content::subject && !profile.view) continue;
    if (job.options.report.subject == Subject::requests && content == Content::subject)
      throw UsageError("requests take the view of the options, and none of the profile's own");
    WantedLabels wanted(view, {},
                        content == Content::page      ? More::with_few_values
                        : content == Content::samples ? More::all
                                                      : More::none);
    for (const std::optional<std::string>& list : {job.options.report.sort, job.options.report.fields}) {
      if (list && content == Content::subject) wanted.add_sort(list->substr(list->starts_with('+') ? 1 : 0));
    }
    if (profile.view) {
      wanted.keys.merge(WantedLabels(*profile.view).keys);
      wanted.has_window |= profile.view->has_window();
    }
    replace(profile, EvlistCopy::with_span_labels(evsels_of(*profile.evlist), wanted));
    if (profile.view) replace(profile, EvlistCopy::of_view(evsels_of(*profile.evlist), *profile.view));
  }
}

void JobSides::replace(Profile& profile, Result<std::unique_ptr<EvlistCopy>> copy) {
  if (std::unique_ptr<EvlistCopy> made = must(std::move(copy)))
    profile.evlist = &copies_.emplace_back(std::move(made))->evlist();
}

void JobSides::hand_back_warnings() {
  for (std::size_t at = copies_.size(); at-- > 0;) copies_[at]->hand_back_warnings();
}

}  // namespace PERFHIST_NAMESPACE::write
