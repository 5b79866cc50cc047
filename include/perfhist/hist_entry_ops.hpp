#pragma once
// Data of a host's own on each entry of a hists.
#include <concepts>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "perfhist/hists.hpp"

namespace PERFHIST_NAMESPACE {

/// The samples that share a context and a stack. A row lasts for one call of `add_row`, and its texts live as
/// long as the hists.
struct Row {
  std::uint64_t number = 0;  ///< Tells the rows of one hists apart. Calls for one row come together.
  Weight weight;             ///< In units of 1/`scale`.
  std::int64_t scale = 1;
  std::uint64_t time = 0;  ///< The start of its bucket, if time is kept.
  Context context;
  std::span<const Frame>
      frames;            ///< Leaf first, at least one. Lines are looked up unless frames go by function.
  bool is_self = false;  ///< It counts in the entry's self figures, not only in its children.
};

/// Each entry gets a value-initialised `Extension`, which `ops.init(extension)` may prepare if there is
/// one. Then `add_row` sees each row that counts in the entry, once. A failure of either fails the hists.
template <typename Ops>
concept HistEntryOps = std::default_initializable<typename Ops::Extension> &&
                       requires(Ops& ops, typename Ops::Extension& extension, const Row& row) {
                         { ops.add_row(extension, row) } -> std::same_as<Status>;
                       };

template <typename Extension>
struct ExtendedHists {
  Hists hists;
  std::vector<Extension> extensions;  ///< By entry.
};

namespace detail {

/// Turns selected rows into `Row`s. A row that counts in several entries is converted once.
class RowSpeller {
 public:
  RowSpeller(EvlistState& state, const Places& places, FrameKey key)
      : state_(state), places_(places), resolution_(resolution_of(key)) {}

  const Row& spell(const SelectedRow& selected, bool is_self) {
    if (row_.frames.empty() || row_.number != to_index(selected.id)) fill(selected);
    row_.is_self = is_self;
    return row_;
  }

 private:
  void fill(const SelectedRow& selected) {
    const Tables& tables = state_.store.tables();
    frames_.clear();
    for (const LocationId location : selected.path()) {
      state_.resolver.resolve(location, resolution_);
      frames_.push_back(places_.frame(location, resolution_ == Resolution::line));
    }
    row_ = {.number = to_index(selected.id),
            .weight = selected.weight,
            .scale = state_.writer.scale(),
            .time = tables.contexts[selected.context].time,
            .context = tables.context(selected.context, labels_),
            .frames = frames_};
  }

  EvlistState& state_;
  Places places_;
  Resolution resolution_;
  Row row_;
  std::vector<Frame> frames_;
  std::vector<Label> labels_;
};

}  // namespace detail

/// As `create_hists`, with an extension for each entry.
template <HistEntryOps Ops>
Result<ExtendedHists<typename Ops::Extension>> create_hists(Evsel& evsel, const HistsOptions& options,
                                                            Ops ops) {
  using Extension = typename Ops::Extension;
  detail::EvlistState& state = detail::Access::state(evsel);
  detail::HistsBuilder builder(evsel, options);
  PERFHIST_TRY(builder.build());

  std::vector<Extension> unlisted(builder.nr_entries());
  if constexpr (requires(Extension& extension) { ops.init(extension); }) {
    for (Extension& extension : unlisted) PERFHIST_TRY(ops.init(extension));
  }
  Status status;
  detail::RowSpeller speller(state, builder.places(), options.view.frame_key);
  builder.for_each_contribution([&](const detail::SelectedRow& row, detail::EntryId entry, bool is_self) {
    if (status.ok()) status = ops.add_row(unlisted[entry], speller.spell(row, is_self));
  });
  PERFHIST_TRY(status);

  ExtendedHists<Extension> result{detail::Access::make<Hists>(builder.finish()), {}};
  result.extensions.reserve(unlisted.size());
  for (const detail::EntryId entry : detail::Access::data(result.hists).listing) {
    result.extensions.push_back(std::move(unlisted[entry]));
  }
  return result;
}

}  // namespace PERFHIST_NAMESPACE
