#include "analysis/annotate/function_samples.hpp"

#include <algorithm>
#include <iterator>
#include <set>
#include <tuple>

#include "analysis/annotate/inlined_samples.hpp"
#include "perfhist/detail/view/selection.hpp"

namespace PERFHIST_NAMESPACE::annotate {
namespace {

using detail::LocationId;
using detail::SelectedRow;

/// Lower for a hotter function.
auto rank_of(const FunctionSamples& function) {
  return std::tuple(~magnitude(function.self.period), ~magnitude(function.calls.period),
                    std::string_view(function.name), std::string_view(function.dso));
}

class FunctionFinder {
 public:
  FunctionFinder(Evsel& evsel, const AnnotationOptions& options) : evsel_(evsel), options_(options) {}

  Result<std::vector<FunctionSamples>> find(Totals& totals) {
    Weight unresolved;
    const Result<Totals> all = for_each_row(Table::samples, [&](const SelectedRow& row) {
      if (!row.shows_leaf) return;
      add_self(row);
      if (places_.function(row.leaf) == detail::kEmptyString) unresolved += row.weight;
    });
    if (!all.ok()) return all.status();
    totals = *all;
    totals.unresolved = unresolved;

    // A function that is asked for by name may have no self, so its calls count before the choice.
    if (!options_.function) keep_hottest();
    detail::Preloading preloading(state_.max_threads);
    preload_lines(preloading.pool);
    PERFHIST_TRY(for_each_row(Table::samples, [&](const SelectedRow& row) { add_calls(row); }).status());
    if (options_.function) keep_hottest();
    for (const Place& place : known_) {
      if (place.function != nullptr && place.is_leaf) place.function->leaves[place.location] = place.self;
      if (place.function != nullptr && place.is_caller)
        place.function->by_callers[{place.location}] = place.calls;
    }
    if (evsel_.has_cycles() && state_.retention.keeps(dimension::blocks) && !options_.view.has_window()) {
      PERFHIST_TRY(for_each_row(Table::blocks, [&](const SelectedRow& row) {
                     if (FunctionSamples* function = function_at(row.leaf))
                       function->blocks[row.leaf] += row.weight;
                   }).status());
    }
    std::vector<FunctionSamples> found;
    found.reserve(chosen_.size());
    for (const Key& key : chosen_) found.push_back(std::move(functions_.at(key)));
    return found;
  }

 private:
  /// The object, the name, and what tells namesakes apart. Named frames have no code, so they stand apart.
  using Key = std::tuple<detail::DsoId, detail::StringId, detail::StringId, std::uint64_t, bool>;

  /// A location in a function that is wanted.
  struct Place {
    FunctionSamples* function = nullptr;
    LocationId location{};
    bool is_leaf = false, is_caller = false;
    Weight self = {};
    Weight calls = {};  ///< Of the rows that have no other place of the function.
  };
  static constexpr std::uint32_t kUnknown = 0, kUnwanted = 1, kFirstPlace = 2;

  void preload_lines(detail::WorkerPool& pool) {
    if (state_.resolver.objects() == nullptr || !pool.has_workers()) return;
    for (const auto& [key, function] : functions_) {
      if (!std::get<bool>(key))
        state_.resolver.objects()->preload(tables_.dso_at(function.example).dso, detail::Resolution::line,
                                           pool);
    }
  }

  template <typename Visit>
  Result<Totals> for_each_row(Table table, const Visit& visit) {
    ViewOptions view = options_.view;
    view.table = table;
    view.frame_key = FrameKey::function;
    view.inlines = Inlines::hidden;
    Result<detail::Selection> selection = detail::Selection::create(state_, view, false);
    if (selection.ok()) selection->name_callers(detail::Resolution::line);
    const auto prefetch_row = [&](std::span<const LocationId> stack) {
      if (const std::size_t leaf = detail::to_index(stack[0]); leaf < by_location_.size())
        detail::prefetch_line(&by_location_[leaf]);
      detail::prefetch_span(stack);
    };
    return selection.ok() ? selection->for_each(evsel_, visit, prefetch_row) : selection.status();
  }

  /// Null if the location is in no function that is wanted.
  FunctionSamples* function_at(LocationId id) { return known_[place_at(id)].function; }

  /// An index of `known_`.
  [[gnu::always_inline]] std::uint32_t place_at(LocationId id) {
    const std::size_t index = detail::to_index(id);
    if (index >= by_location_.size() || by_location_[index] == kUnknown) [[unlikely]]
      add_place(id);
    return by_location_[index];
  }

  [[gnu::noinline]] void add_place(LocationId id) {
    by_location_.resize(tables_.locations.size());
    FunctionSamples* const function = look_up(id);
    if (function != nullptr) known_.push_back({function, id});
    by_location_[detail::to_index(id)] =
        function != nullptr ? static_cast<std::uint32_t>(known_.size() - 1) : kUnwanted;
  }

  [[gnu::noinline]] FunctionSamples* look_up(LocationId id) {
    state_.resolver.resolve(id);
    const std::string_view name = tables_.strings[places_.function(id)];
    if (name.empty() || (options_.function && name != *options_.function)) return nullptr;
    const detail::Location& location = tables_.locations[id];
    const bool is_named = location.named() != detail::kNoSource;
    const Key key{is_named ? location.dso() : first_of_its_file(location.dso()), places_.function(id),
                  places_.function_path(id), places_.symbol(id).start, is_named};
    if (const auto known = functions_.find(key); known != functions_.end()) return &known->second;
    if (has_chosen_) return nullptr;
    FunctionSamples& added = functions_[key];
    added.example = id;
    added.name = name;
    added.dso = tables_.strings[places_.dso_name(id)];
    return &added;
  }

  detail::DsoId first_of_its_file(detail::DsoId dso) {
    const detail::Object& object = state_.resolver.object_or_none(dso);
    return object.is_known() ? dsos_.try_emplace(object.contents(), dso).first->second : dso;
  }

  void add_self(const SelectedRow& row) {
    Place& place = known_[place_at(row.leaf)];
    FunctionSamples* const function = place.function;
    if (function == nullptr) return;
    function->self += row.weight;
    place.self += row.weight;
    place.is_leaf = true;
    if (!tables_.has_inlined_frames) return;
    for (const LocationId first : row.stack.locations().first(std::min<std::size_t>(
             row.stack.locations().size(), row.stack.kind == detail::StackKind::chain ? 1 : 2))) {
      if (!tables_.is_inlined(first)) continue;
      function->inlined_leaves[first] += row.weight;
      break;
    }
  }

  void add_calls(const SelectedRow& row) {
    FunctionSamples* const own = function_at(row.leaf);
    callers_.resize(row.chain.size());
    std::size_t count = 0;
    const bool starts_in_own = !row.chain.empty() && function_at(row.chain[0]) == own;
    for (const LocationId location : row.chain.subspan(starts_in_own ? 1 : 0)) {
      const std::uint32_t place = place_at(location);
      callers_[count] = place;
      count += place != kUnwanted;
    }
    callers_.resize(count);
    std::ranges::sort(callers_, {}, [&](std::uint32_t place) {
      return std::pair(known_[place].function, known_[place].location);
    });
    callers_.erase(std::unique(callers_.begin(), callers_.end()), callers_.end());
    for (auto next = callers_.begin(); next != callers_.end();) {
      Place& first = known_[*next];
      for (places_of_one_.clear(); next != callers_.end() && known_[*next].function == first.function; ++next)
        places_of_one_.push_back(known_[*next].location);
      if (first.function != own) first.function->calls += row.weight;
      first.is_caller |= places_of_one_.size() == 1;
      (places_of_one_.size() == 1 ? first.calls : first.function->by_callers[places_of_one_]) += row.weight;
    }
  }

  void keep_hottest() {
    const auto rank = [&](const Key& key) { return std::pair(rank_of(functions_.at(key)), key); };
    for (const auto& [key, function] : functions_) {
      if (function.self != Weight{} || function.calls != Weight{}) chosen_.push_back(key);
    }
    std::ranges::sort(chosen_, {}, rank);
    chosen_.resize(std::min<std::size_t>(chosen_.size(), options_.max_functions));
    std::map<Key, FunctionSamples> kept;
    for (const Key& key : chosen_) kept.insert(functions_.extract(key));
    std::set<const FunctionSamples*> is_kept;
    for (const auto& [key, function] : kept) is_kept.insert(&function);
    for (Place& place : known_) {
      if (place.function == nullptr || is_kept.contains(place.function)) continue;
      place.function = nullptr;
      by_location_[detail::to_index(place.location)] = kUnwanted;
    }
    functions_ = std::move(kept);
    has_chosen_ = true;
  }

  Evsel& evsel_;
  const AnnotationOptions& options_;
  detail::EvlistState& state_ = detail::Access::state(evsel_);
  const detail::Tables& tables_ = state_.store.tables();
  detail::Naming naming_{state_.store, options_.view};
  detail::Places places_{tables_, naming_};
  std::map<Key, FunctionSamples> functions_;
  std::map<const void*, detail::DsoId> dsos_;  // By their objects' contents.
  std::vector<Key> chosen_;
  bool has_chosen_ = false;
  std::vector<Place> known_ = std::vector<Place>(kFirstPlace);
  std::vector<std::uint32_t> by_location_, callers_;  // Indexes of `known_`.
  std::vector<LocationId> places_of_one_;
};

}  // namespace

Result<std::vector<FunctionSamples>> find_functions(Evsel& evsel, const AnnotationOptions& options,
                                                    Totals& totals) {
  constexpr std::string_view kInlinedMark = " (inlined)";
  Result<std::vector<FunctionSamples>> found = FunctionFinder(evsel, options).find(totals);
  // Looking for inlined functions reads the debug information of all that was sampled.
  if (!found.ok() || !options.function || (!found->empty() && !options.inlined_lines)) return found;
  std::string_view name = *options.function;
  if (name.ends_with(kInlinedMark)) name.remove_suffix(kInlinedMark.size());
  Result<std::vector<FunctionSamples>> inlined = find_inlined_functions(evsel, options.view, name);
  if (!inlined.ok()) return inlined;
  std::ranges::move(*inlined, std::back_inserter(*found));
  std::ranges::sort(*found, {},
                    [](const FunctionSamples& each) { return std::pair(rank_of(each), each.example); });
  found->resize(std::min<std::size_t>(found->size(), options.max_functions));
  return found;
}

}  // namespace PERFHIST_NAMESPACE::annotate
