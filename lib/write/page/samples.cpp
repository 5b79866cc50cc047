#include "write/page/samples.hpp"

#include <algorithm>
#include <optional>

#include "write/page/core.hpp"
#include "write/page/function_totals.hpp"
#include "write/page/path_text.hpp"
#include "write/page/row_collector.hpp"

namespace PERFHIST_NAMESPACE::write {
namespace {

/// Adds a path for each row of each side. Returns the largest percentage that a side has with no symbol.
double collect_paths(const PageEvent& event, const std::optional<TimeSlices>& slices, FunctionIds& ids,
                     Contexts& contexts, CallPaths& paths) {
  std::size_t nr_rows = 0;
  for (const Evsel* side : event.events()) nr_rows += side->nr_rows();
  paths.reserve(nr_rows);
  const HistsOptions options{
      .sort = contexts.sort(), .view = event.view(), .times = slices.has_value(), .frame_numbers = true};
  double unresolved = 0;
  for (std::uint32_t side = 0; side < event.events().size(); ++side) {
    RowCollector rows(ids, paths, slices, event.has_chains());
    const auto extended = must(create_hists(*event.events()[side], options, std::ref(rows)));
    rows.complete_paths(extended, side, contexts);
    const Totals& totals = extended.hists.totals();
    unresolved = std::max(unresolved, percent_of(totals.unresolved.period, totals.base));
  }
  return unresolved;
}

/// Gives up resolution in time before any frame is given up: until the paths take half of `max_bytes`.
void coarsen_time(TimeSlices& slices, CallPaths& paths, std::size_t max_bytes) {
  constexpr std::uint32_t kEnoughSlices = 125;  // With under half as many, a range would be too coarse.
  for (; slices.size() > kEnoughSlices && paths.estimated_bytes() > max_bytes / 2; slices.halve())
    paths.halve_slices();
}

}  // namespace

WrittenSamples write_samples(Json& json, const PageEvent& event, FunctionIds& ids, std::size_t max_bytes,
                             const std::function<void()>& meanwhile) {
  const auto last = static_cast<std::uint32_t>(event.events().size() - 1);
  const std::uint32_t jobs = event.page().jobs;
  Contexts contexts(event);
  std::optional<TimeSlices> slices = TimeSlices::of(event);
  CallPaths paths;
  WrittenSamples written;
  PathText encoded;
  bool is_pruned = false;
  WorkerPool pool(jobs);  // Declared last, so that its tasks end before what they use.
  if (slices) pool.add([&] { slices->prepare_spikes(); });

  const double unresolved = collect_paths(event, slices, ids, contexts, paths);
  pool.add([&, nr_functions = ids.size()] {
    paths.sort(nr_functions, jobs);
    written.functions = periods_of(paths, contexts, last);
    if (slices) coarsen_time(*slices, paths, max_bytes);
    is_pruned = paths.prune(max_bytes, FunctionIds::kOther, jobs);
    encoded = text_of(paths);
    written.bytes = paths.estimated_bytes();
    paths = CallPaths();
  });
  meanwhile();
  pool.finish();
  json.key("paths").string(encoded.text);
  json.key("periodStep").real(static_cast<double>(encoded.period_step));
  json.key("unresolved").real(unresolved);
  if (slices) slices->write(json);
  if (is_pruned || event.filters_functions()) {
    const FunctionTotals totals = exact_totals(event, ids, contexts);
    write_totals(json, totals);
    written.functions.resize(ids.size());
    take_totals(written.functions, totals, contexts, last);
  }
  contexts.write(json);
  return written;
}

}  // namespace PERFHIST_NAMESPACE::write
