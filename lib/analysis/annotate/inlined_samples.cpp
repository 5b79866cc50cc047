#include "analysis/annotate/inlined_samples.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <span>
#include <tuple>
#include <utility>

#include "perfhist/detail/view/selection.hpp"

namespace PERFHIST_NAMESPACE::annotate {
namespace {

using detail::LocationId;

class InlinedFinder {
 public:
  InlinedFinder(Evsel& evsel, ViewOptions view, std::string_view name)
      : evsel_(evsel), view_(std::move(view)), name_(name) {
    view_.table = Table::samples;
    view_.frame_key = FrameKey::function;
    view_.inlines = Inlines::as_given;
  }

  Result<std::vector<FunctionSamples>> find() {
    Result<detail::Selection> selection = detail::Selection::create(state_, view_, false);
    if (!selection.ok()) return selection.status();
    PERFHIST_TRY(selection->for_each(evsel_, [&](const detail::SelectedRow& row) { add(row); }).status());
    std::vector<FunctionSamples> found;
    found.reserve(functions_.size());
    for (auto& [key, function] : functions_) {
      if (function.self != Weight{} || function.calls != Weight{}) found.push_back(std::move(function));
    }
    return found;
  }

 private:
  /// The object, and where the function is declared.
  using Key = std::tuple<detail::DsoId, std::string_view, std::uint32_t>;

  /// A frame, and the location that it is one of the frames of.
  struct Frame {
    LocationId id, origin;
  };

  void append_frames(LocationId location) {
    if (!state_.resolver.has_inlines(location)) return frames_.push_back({location, location});
    for (const LocationId id : state_.resolver.expand(location)) frames_.push_back({id, location});
  }

  /// The index of the function that holds the code of the frame at `index`, or the number of frames.
  std::size_t holder_of(std::size_t index) const {
    while (index < frames_.size() && tables_.is_inlined(frames_[index].id)) ++index;
    return index;
  }

  detail::StringId function_at(LocationId id) { return state_.resolver.resolve(id).function; }

  /// Lists the row's frames, innermost first. Those up to the first that is not inlined are the sample's own.
  void list_frames(const detail::SelectedRow& row) {
    frames_.clear();
    // A stored profile may count a sample for the function that its first frames were inlined into.
    const bool starts_inlined = !row.chain.empty() && tables_.is_inlined(row.chain[0]);
    if (!starts_inlined) append_frames(row.leaf);
    const bool repeats_leaf =
        !starts_inlined && !row.chain.empty() && function_at(row.chain[0]) == function_at(row.leaf);
    for (const LocationId location : row.chain.subspan(repeats_leaf ? 1 : 0)) append_frames(location);
  }

  /// Null unless the frame is of an inlined function of our name.
  FunctionSamples* function_of(std::size_t index) {
    const auto [id, origin] = frames_[index];
    if (!tables_.is_inlined(id)) return nullptr;
    const detail::Source& source = state_.resolver.resolve(id);
    if (tables_.strings[places_.function(id)] != name_) return nullptr;
    const std::string_view file =
        tables_.strings[source.declared_at != 0 ? source.declared_in : places_.function_path(id)];
    FunctionSamples& function = functions_[{tables_.locations[id].dso(), file, source.declared_at}];
    if (function.name.empty()) {
      function.example = id;
      function.name = name_;
      function.dso = tables_.strings[places_.dso_name(id)];
    }
    if (origin != id) function.origins.emplace(id, origin);
    const std::size_t holder = holder_of(index);
    function.holders.insert(holder < frames_.size() ? tables_.strings[function_at(frames_[holder].id)]
                                                    : detail::kUnknownDsoName);
    return &function;
  }

  void add(const detail::SelectedRow& row) {
    list_frames(row);
    const std::size_t nr_own = holder_of(0);
    std::set<FunctionSamples*> own;
    std::map<FunctionSamples*, std::set<LocationId>> callers;
    for (std::size_t index = 0; index < frames_.size(); ++index) {
      FunctionSamples* const function = function_of(index);
      if (function == nullptr) continue;
      if (index >= nr_own || !own.insert(function).second) {
        callers[function].insert(frames_[index].id);
      } else if (row.shows_leaf) {
        function->self += row.weight;
        function->leaves[frames_[index].id] += row.weight;
        if (index != 0) add_inner_frame(*function, row.weight);
      }
    }
    for (const auto& [function, places] : callers) {
      if (!own.contains(function)) function->calls += row.weight;
      function->by_callers[{places.begin(), places.end()}] += row.weight;
    }
  }

  void add_inner_frame(FunctionSamples& function, const Weight& weight) {
    const auto [id, origin] = frames_[0];
    function.inlined_leaves[id] += weight;
    if (origin != id) function.origins.emplace(id, origin);
  }

  Evsel& evsel_;
  ViewOptions view_;
  std::string_view name_;
  detail::EvlistState& state_ = detail::Access::state(evsel_);
  const detail::Tables& tables_ = state_.store.tables();
  detail::Naming naming_{state_.store, view_};
  detail::Places places_{tables_, naming_};
  std::map<Key, FunctionSamples> functions_;
  std::vector<Frame> frames_;
};

}  // namespace

Result<std::vector<FunctionSamples>> find_inlined_functions(Evsel& evsel, const ViewOptions& view,
                                                            std::string_view name) {
  return InlinedFinder(evsel, view, name).find();
}

}  // namespace PERFHIST_NAMESPACE::annotate
