#pragma once
#include <memory>
#include <optional>

#include "perfhist/detail/base/compiled.hpp"
#include "perfhist/detail/port/evlist_copy.hpp"
#include "perfhist/detail/snapshot/hists_builder.hpp"
#include "perfhist/detail/snapshot/row_speller.hpp"
#include "perfhist/hist_entry_ops.hpp"

namespace PERFHIST_NAMESPACE {

namespace detail {

/// Builds one level of nesting, and those inside it.
inline Result<std::shared_ptr<const HistsData>> build_extended(EvlistState& state, HistsBuilder& builder,
                                                               FrameKey key, AnyExtender& extender) {
  PERFHIST_TRY(builder.check_options());
  std::optional<RowSpeller> speller;
  if (extender.sees_rows) speller.emplace(state, builder.places(), key);
  WorkerPool pool(builder.threads());
  if (speller && builder.options().times)
    pool.add(
        [&, times = builder.logged_times()] { speller->add_times(Access::rows(builder.evsel()), times); });
  PERFHIST_TRY(builder.build());
  pool.finish();
  PERFHIST_TRY(extender.make_extensions(builder.nr_entries()));
  if (speller) {
    Status status;
    if (builder.options().frame_numbers) speller->number_frames();
    builder.for_each_contribution([&](const SelectedRow& row, EntryId entry, bool is_self) {
      if (status.ok()) status = extender.add_row(entry, speller->spell(row, is_self));
    });
    PERFHIST_TRY(status);
  }
  if (extender.inner != nullptr) {
    HistsBuilder nested(builder, extender.inner_sort, extender.inner_order);
    const auto data = build_extended(state, nested, key, *extender.inner);
    if (!data.ok()) return data.status();
    for (EntryId entry = 0; entry < builder.nr_entries(); ++entry)
      PERFHIST_TRY(extender.add_inner(entry, Access::make<Hists>(*data, entry)));
  }
  return builder.finish(extender.comes_before);
}

PERFHIST_FUNCTION Result<Hists> create_extended(Evsel& evsel, const HistsOptions& options,
                                                AnyExtender& extender) {
  WantedLabels wanted(options.view, options.sort);
  for (const AnyExtender* level = &extender; level->inner != nullptr; level = level->inner)
    wanted.add_sort(level->inner_sort);
  return with_span_labels(evsel, wanted, [&](Evsel& event) -> Result<Hists> {
    HistsBuilder builder(event, options);
    const auto data = build_extended(Access::state(event), builder, options.view.frame_key, extender);
    if (!data.ok()) return data.status();
    return Access::make<Hists>(*data);
  });
}

}  // namespace detail

}  // namespace PERFHIST_NAMESPACE
