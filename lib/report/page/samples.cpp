#include "report/page/samples.hpp"

#include "report/base/in_order.hpp"
#include "report/page/function_totals.hpp"
#include "report/page/row_collector.hpp"

namespace PERFHIST_NAMESPACE::report {

WrittenSamples write_samples(Json& json, const PageEvent& event, FunctionIds& ids, std::size_t room,
                             const std::function<void()>& meanwhile) {
  const auto last = static_cast<std::uint32_t>(event.events().size() - 1);
  Contexts contexts(event);
  std::optional<TimeSlices> slices = TimeSlices::of(event);
  CallPaths paths;
  WrittenSamples written;
  CallPaths::Encoded encoded;
  bool is_folded = false;
  WorkerPool pool(event.page().jobs);  // Declared last, so that its tasks end before what they use.
  if (slices) pool.add([&] { slices->find_spikes(); });

  std::size_t nr_rows = 0;
  for (const Event& side : event.events()) nr_rows += side.info.nr_rows;
  paths.reserve(nr_rows);
  double unresolved = 0;
  for (std::uint32_t side = 0; side <= last; ++side) {
    RowCollector rows(ids, paths, slices, event.has_chains());
    const std::uint32_t flags = PH_HISTS_FRAME_NUMBERS | (slices ? std::uint32_t{PH_HISTS_TIMES} : 0);
    const Hists hists = event.create_hists(side, contexts.sort(), rows.ops(), flags);
    rows.complete_paths(hists, side, contexts);
    unresolved = std::max(unresolved, percent_of(hists.info().unresolved_period, hists.info().base));
  }
  pool.add([&, nr_functions = ids.size()] {
    constexpr std::uint32_t kLeastSlices = 125;
    paths.sort(nr_functions);
    written.functions = periods_of(paths, contexts, last);
    for (; slices && slices->size() > kLeastSlices && paths.cost() > room / 2; slices->halve())
      paths.halve_slices();
    is_folded = paths.fit(room, FunctionIds::kOther);
    encoded = paths.encoded();
  });
  meanwhile();
  pool.finish();
  json.key("paths").string(encoded.text);
  json.key("periodStep").real(static_cast<double>(encoded.period_step));
  json.key("unresolved").real(unresolved);
  if (slices) slices->write(json);
  if (is_folded || event.filters_functions()) {
    const FunctionTotals totals = exact_totals(event, ids, contexts);
    write_totals(json, totals);
    written.functions.resize(ids.size());
    take_totals(written.functions, totals, contexts, last);
  }
  contexts.write(json);
  written.bytes = paths.cost();
  return written;
}

}  // namespace PERFHIST_NAMESPACE::report
