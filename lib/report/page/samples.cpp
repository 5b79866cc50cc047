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

  std::uint32_t side_of(std::uint32_t context) const { return listed_[context][0]; }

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

/// Entry ops that make a path of each row, with the slices that it has samples in.
class RowCollector {
 public:
  RowCollector(FunctionIds& ids, CallPaths& paths, const std::optional<TimeSlices>& slices, bool has_chains)
      : ids_(ids), frame_ids_(ids), paths_(paths), slices_(slices), has_chains_(has_chains) {}

  /// An entry's extension is the number that it gets with its first row, from 1.
  ph_hist_entry_ops ops() {
    return {.sz = sizeof(ph_hist_entry_ops),
            .size = sizeof(std::uint32_t),
            .ctx = this,
            .add_row = [](void* self, void* ext, const ph_row* row) {
              static_cast<RowCollector*>(self)->add(*row, *static_cast<std::uint32_t*>(ext));
              return 0;
            }};
  }

  /// Gives the paths what their entries tell.
  void complete_paths(const Hists& hists, std::uint32_t side, Contexts& contexts) const {
    PathWalker walker(hists, ids_);
    std::vector<std::pair<std::uint32_t, std::uint32_t>> by_number(nr_entries_ + 1);
    for (std::uint32_t entry = 0; entry < hists.info().nr_entries; ++entry) {
      by_number[*static_cast<const std::uint32_t*>(receive<const void>(
          ph_hists__ext, hists.handle(), entry))] = {contexts.of(side, hists, entry), walker.self_of(entry)};
    }
    for (std::size_t index = paths_.size() - rows_.size(); const Row& row : rows_) {
      const auto [context, self] = by_number[row.entry];
      paths_.complete(index++, self, row.nr_inlined, context,
                      std::abs(percent_of(row.period, hists.info().base)));
    }
  }

 private:
  struct Row {
    std::uint32_t entry, nr_inlined;
    std::int64_t period;
  };

  void add(const ph_row& row, std::uint32_t& entry) {
    for (const ph_frame& frame : std::span(row.frames, row.depth)) {
      functions_.push_back(has_chains_ ? frame_ids_.of(frame) : 0);
      is_inlined_.push_back((frame.flags & PH_FRAME_INLINED) != 0);
    }
    const std::span numbers(row.frame_numbers, has_chains_ ? row.nr_frame_numbers : 0);
    std::ranges::transform(numbers, paths_.add(numbers.size()).rbegin(),
                           [&](std::uint32_t frame) { return functions_[frame]; });
    const auto add_cell = [&](std::uint32_t slice, std::int64_t count, std::int64_t period) {
      paths_.add_cell({slice, count, period});
    };
    slices_ ? slices_->cut(row, add_cell) : add_cell(0, row.count, row.period);
    const auto called =
        std::ranges::find_if(numbers, [&](std::uint32_t frame) { return !is_inlined_[frame]; });
    if (entry == 0) entry = ++nr_entries_;
    rows_.push_back({entry, static_cast<std::uint32_t>(called - numbers.begin()), row.period});
  }

  FunctionIds& ids_;
  FrameIds frame_ids_;
  CallPaths& paths_;
  const std::optional<TimeSlices>& slices_;
  bool has_chains_;
  std::vector<std::uint32_t> functions_;  // These two go by the number of a frame.
  std::vector<bool> is_inlined_;
  std::vector<Row> rows_;
  std::uint32_t nr_entries_ = 0;
};

/// By context and function.
using FunctionTotals = std::map<std::pair<std::uint32_t, std::uint32_t>, std::int64_t>;

/// For where the paths do not tell: they have lost frames, or a filter hides some functions.
FunctionTotals exact_totals(const PageEvent& event, FunctionIds& ids, Contexts& contexts) {
  FunctionTotals totals;
  for (std::uint32_t side = 0; side < event.events().size(); ++side) {
    const Hists hists = event.create_hists(side, contexts.sort(), PH_HISTS_CHILDREN);
    PathWalker walker(hists, ids);
    for (std::uint32_t entry = 0; entry < hists.info().nr_entries; ++entry)
      totals[{contexts.of(side, hists, entry), walker.function_of(entry)}] +=
          hists.value(entry).children_period;
  }
  return totals;
}

void write_totals(Json& json, const FunctionTotals& totals) {
  json.key("totals").begin_array();
  for (const auto& [place, period] : totals) {
    json.integer(place.first);
    json.integer(place.second);
    json.integer(period);
  }
  json.end_array();
}

std::vector<FunctionPeriods> periods_of(const CallPaths& paths, const Contexts& contexts,
                                        std::uint32_t last) {
  const std::vector<std::int64_t> totals =
      paths.totals([&](std::uint32_t context) { return contexts.side_of(context) == last; });
  std::vector<FunctionPeriods> functions(totals.size());
  for (std::uint32_t id = 0; id < totals.size(); ++id) functions[id].last_total = totals[id];
  paths.for_each_self([&](std::uint32_t context, std::uint32_t function, std::int64_t period) {
    if (contexts.side_of(context) == 0) functions[function].first_self += period;
    if (contexts.side_of(context) == last) functions[function].last_self += period;
  });
  return functions;
}

}  // namespace

WrittenSamples write_samples(Json& json, const PageEvent& event, FunctionIds& ids, std::size_t room,
                             const std::function<void()>& meanwhile) {
  const auto last = static_cast<std::uint32_t>(event.events().size() - 1);
  Contexts contexts(event);
  std::optional<TimeSlices> slices = TimeSlices::of(event);
  CallPaths paths;
  WrittenSamples written;
  CallPaths::Encoded encoded;
  bool is_folded = false;
  Crew crew(event.page().jobs);  // Declared last, so that its tasks end before what they use.
  if (slices) crew.add([&] { slices->find_spikes(); });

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
  crew.add([&, nr_functions = ids.size()] {
    constexpr std::uint32_t kLeastSlices = 125;
    paths.sort(nr_functions);
    written.functions = periods_of(paths, contexts, last);
    for (; slices && slices->size() > kLeastSlices && paths.cost() > room / 2; slices->halve())
      paths.halve_slices();
    is_folded = paths.fit(room, FunctionIds::kOther);
    encoded = paths.encoded();
  });
  meanwhile();
  crew.finish();
  json.key("paths").string(encoded.text);
  json.key("periodStep").real(static_cast<double>(encoded.period_step));
  json.key("unresolved").real(unresolved);
  if (slices) slices->write(json);
  if (is_folded || event.filters_functions()) {
    const FunctionTotals totals = exact_totals(event, ids, contexts);
    write_totals(json, totals);
    written.functions.resize(ids.size());
    for (FunctionPeriods& function : written.functions) function.last_total = 0;
    for (const auto& [place, period] : totals)
      written.functions[place.second].last_total += contexts.side_of(place.first) == last ? period : 0;
  }
  contexts.write(json);
  written.bytes = paths.cost();
  return written;
}

}  // namespace PERFHIST_NAMESPACE::report
