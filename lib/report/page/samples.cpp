#include "report/page/samples.hpp"

#include <array>
#include <cmath>
#include <map>

#include "report/base/in_order.hpp"
#include "report/base/numbers.hpp"
#include "report/model/path_walker.hpp"
#include "report/page/call_paths.hpp"
#include "report/page/time_slices.hpp"

namespace PERFHIST_NAMESPACE::report {
namespace {

/// Numbers the combinations of a side, a command's scope, a thread's scope and a thread's state. Entries are
/// sorted by `sort()`, so that each has one context.
class Contexts {
 public:
  explicit Contexts(const PageEvent& event)
      : by_command_(event.has_scopes(Scope::Kind::kCommand)),
        by_thread_(event.has_scopes(Scope::Kind::kThread)),
        by_state_((event.page().kept & PH_DIM_LABELS) != 0 &&
                  ((recorded_by(event.events()) & PH_EVSEL_SPANS) != 0 ||
                   std::string_view(event.events()[0].info.name) == "wall")) {
    for (std::uint32_t index = 0; index < event.scopes().size(); ++index) {
      const Scope& scope = event.scopes()[index];
      if (scope.kind == Scope::Kind::kCommand) commands_[scope.name] = index;
      if (scope.kind == Scope::Kind::kThread) threads_[scope.tid] = index;
    }
  }

  std::string sort() const {
    return std::string("dso,symbol") + (by_command_ ? ",comm" : "") + (by_thread_ ? ",pid" : "") +
           (by_state_ ? ",state" : "");
  }

  std::uint32_t of(std::uint32_t side, const Hists& hists, std::uint32_t entry) {
    const Context context{side, by_command_ ? commands_[hists.key(entry, 2).text] : 0,
                          by_thread_ ? threads_[hists.key(entry, by_command_ ? 3 : 2).number] : 0,
                          by_state_ ? state_of(hists.key(entry, hists.info().nr_keys - 1)) : 0};
    const auto [found, is_new] = ids_.try_emplace(context, static_cast<std::uint32_t>(listed_.size()));
    if (is_new) listed_.push_back(context);
    return found->second;
  }

  void write(Json& json) const {
    json.key("contexts").begin_array();
    for (const Context& context : listed_) {
      json.begin_array();
      for (const std::uint32_t number : context) json.integer(number);
      json.end_array();
    }
    json.end_array();
  }

 private:
  using Context = std::array<std::uint32_t, 4>;

  static std::uint32_t state_of(const ph_hist_key& key) {
    const auto* state = std::ranges::find(kThreadStates, std::string_view(key.text));
    return static_cast<std::uint32_t>(state != kThreadStates.end() ? state - kThreadStates.begin() : 0);
  }

  bool by_command_, by_thread_, by_state_;
  // One that has no scope of its own gets 0, which is the scope of all samples.
  std::map<std::string_view, std::uint32_t> commands_;
  std::map<std::int64_t, std::uint32_t> threads_;
  std::map<Context, std::uint32_t> ids_;
  std::vector<Context> listed_;
};

/// Entry ops that note each row's chain and the slices that it has samples in.
class RowCollector {
 public:
  RowCollector(FunctionIds& ids, const std::optional<TimeSlices>& slices, bool has_chains)
      : ids_(ids), frame_ids_(ids), slices_(slices), has_chains_(has_chains) {}

  /// An entry's extension is the index, plus 1, of its last row.
  ph_hist_entry_ops ops() {
    return {.sz = sizeof(ph_hist_entry_ops),
            .size = sizeof(std::size_t),
            .ctx = this,
            .add_row = [](void* self, void* ext, const ph_row* row) {
              static_cast<RowCollector*>(self)->add(*row, *static_cast<std::size_t*>(ext));
              return 0;
            }};
  }

  void add_paths(const Hists& hists, std::uint32_t side, Contexts& contexts, CallPaths& paths) const {
    PathWalker walker(hists, ids_);
    std::vector<std::uint32_t> chain;
    for (std::uint32_t entry = 0; entry < hists.info().nr_entries; ++entry) {
      const std::uint32_t context = contexts.of(side, hists, entry), self = walker.self_of(entry);
      std::size_t next =
          *static_cast<const std::size_t*>(receive<const void>(ph_hists__ext, hists.handle(), entry));
      for (; next != 0; next = rows_[next - 1].earlier) {
        const Row &row = rows_[next - 1], &before = next > 1 ? rows_[next - 2] : Row();
        chain.assign(frames_.data() + before.frames_end, frames_.data() + row.frames_end);
        const std::uint32_t nr_after_self = place_self(chain, row.nr_inlined, self);
        paths.add(chain, {context, nr_after_self, std::abs(percent_of(row.period, hists.info().base))},
                  {cells_.data() + before.cells_end, cells_.data() + row.cells_end});
      }
    }
  }

 private:
  struct Row {
    std::size_t frames_end = 0, cells_end = 0, earlier = 0, nr_inlined = 0;
    std::int64_t period = 0;
  };

  void add(const ph_row& row, std::size_t& last_of_entry) {
    std::size_t nr_inlined = 0;
    for (std::size_t at = has_chains_ ? row.depth : 0; at-- > 0;) {
      frames_.push_back(frame_ids_.of(row.frames[at]));
      nr_inlined = (row.frames[at].flags & PH_FRAME_INLINED) != 0 ? nr_inlined + 1 : 0;
    }
    const std::size_t first_cell = cells_.size();
    const auto add_cell = [&](std::uint32_t slice, std::int64_t count, std::int64_t period) {
      if (cells_.size() == first_cell || cells_.back().slice != slice) cells_.push_back({slice, 0, 0});
      cells_.back().count += count;
      cells_.back().period += period;
    };
    slices_ ? slices_->cut(row, add_cell) : add_cell(0, row.count, row.period);
    rows_.push_back({frames_.size(), cells_.size(), last_of_entry, nr_inlined, row.period});
    last_of_entry = rows_.size();
  }

  FunctionIds& ids_;
  FrameIds frame_ids_;
  const std::optional<TimeSlices>& slices_;
  bool has_chains_;
  std::vector<std::uint32_t> frames_;
  std::vector<CallPaths::Cell> cells_;
  std::vector<Row> rows_;
};

void write_totals(Json& json, const PageEvent& event, FunctionIds& ids, Contexts& contexts) {
  std::map<std::pair<std::uint32_t, std::uint32_t>, std::int64_t> totals;
  for (std::uint32_t side = 0; side < event.events().size(); ++side) {
    const Hists hists = event.create_hists(side, contexts.sort(), PH_HISTS_CHILDREN);
    PathWalker walker(hists, ids);
    for (std::uint32_t entry = 0; entry < hists.info().nr_entries; ++entry)
      totals[{contexts.of(side, hists, entry), walker.function_of(entry)}] +=
          hists.value(entry).children_period;
  }
  json.key("totals").begin_array();
  for (const auto& [place, period] : totals) {
    json.integer(place.first);
    json.integer(place.second);
    json.integer(period);
  }
  json.end_array();
}

}  // namespace

std::size_t write_samples(Json& json, const PageEvent& event, FunctionIds& ids, std::size_t room,
                          const std::function<void()>& meanwhile) {
  Contexts contexts(event);
  std::optional<TimeSlices> slices = TimeSlices::of(event);
  CallPaths paths;
  for (std::uint32_t side = 0; side < event.events().size(); ++side) {
    RowCollector rows(ids, slices, event.has_chains());
    const ph_hist_entry_ops ops = rows.ops();
    rows.add_paths(event.create_hists(side, contexts.sort(), ops, slices ? PH_HISTS_TIMES : 0), side,
                   contexts, paths);
  }
  bool is_folded = false;
  const auto encode = [&] {
    constexpr std::uint32_t kLeastSlices = 125;
    paths.sort();
    for (; slices && slices->size() > kLeastSlices && paths.cost() > room / 2; slices->halve())
      paths.halve_slices();
    is_folded = paths.fit(room, FunctionIds::kOther);
    return paths.encoded();
  };
  std::future<std::string> text = start_beside(event.page().jobs, encode);
  meanwhile();
  json.key("paths").string(text.get());
  json.key("periodStep").real(static_cast<double>(paths.period_step()));
  if (slices) slices->write(json);
  if (is_folded || event.filters_functions()) write_totals(json, event, ids, contexts);
  contexts.write(json);
  return paths.cost();
}

}  // namespace PERFHIST_NAMESPACE::report
