#include <array>
#include <unordered_map>

#include "base/numbers.hpp"
#include "render/page/scope.hpp"

namespace cli {
namespace {

constexpr std::size_t kMostFunctions = 10'000, kLeastFunctions = 200;
constexpr std::size_t kMostCalls = 30'000, kLeastCalls = 500;

/// For each caller and callee, sums the period of the samples that contain the call, each sample once. Visits
/// the rows through entry ops.
class Calls {
 public:
  explicit Calls(const Scope& scope) : scope_(scope) {
    const ph_hist_entry_ops ops{.sz = sizeof ops, .size = 1, .ctx = this, .add_row = add_row};
    for (; side_ < scope.events.size(); ++side_) {
      by_pointer_.clear();
      const Hists visited(scope.events[side_].evsel,
                          {.sz = sizeof(ph_hists_opts), .sort = "", .view = &scope.view, .ops = &ops});
    }
  }

  /// Writes the calls that have the largest share of any side's total.
  void write(Json& json, const Diff<Hists>& totals) const {
    std::vector<std::pair<double, std::uint64_t>> ranked;
    for (const auto& [pair, call] : calls_) {
      double largest = 0;
      for (std::uint32_t side = 0; side < totals.nr_sides(); ++side)
        largest =
            std::max(largest, std::abs(percent_of(call.periods.at(side), totals.side(side).info().base)));
      ranked.emplace_back(-largest, pair);
    }
    std::ranges::sort(ranked);
    ranked.resize(std::min(ranked.size(), scope_.room(kMostCalls, kLeastCalls)));
    for (const auto& [share, pair] : ranked) {
      json.integer(scope_.ids.shown(static_cast<std::uint32_t>(pair >> 32)));
      json.integer(scope_.ids.shown(static_cast<std::uint32_t>(pair)));
      for (std::size_t side = 0; side < side_; ++side) json.integer(calls_.at(pair).periods.at(side));
    }
  }

 private:
  struct Call {
    std::array<std::int64_t, 2> periods{};
    std::uint64_t last_row = 0;
  };
  struct Known {
    const char* dso = nullptr;
    std::uint32_t id = 0;
  };

  static int add_row(void* self, void* /*ext*/, const ph_row* row) try {
    static_cast<Calls*>(self)->add(*row);
    return 0;
  } catch (const std::bad_alloc&) {
    return 1;
  }

  void add(const ph_row& row) {
    ++nr_rows_;
    std::uint64_t callee = 0;
    for (std::size_t depth = 0; depth < row.depth; ++depth) {
      const auto& frame = *reinterpret_cast<const ph_frame*>(reinterpret_cast<const char*>(row.frames) +
                                                             depth * row.frame_stride);
      Known& known = by_pointer_[frame.function];
      if (known.dso != frame.dso) known = {frame.dso, scope_.ids.of(frame)};
      if (depth > 0) {
        Call& call = calls_[std::uint64_t{known.id} << 32 | callee];
        if (std::exchange(call.last_row, nr_rows_) != nr_rows_) call.periods.at(side_) += row.period;
      }
      callee = known.id;
    }
  }

  const Scope& scope_;
  std::size_t side_ = 0;
  std::uint64_t nr_rows_ = 0;
  std::unordered_map<const char*, Known> by_pointer_;
  std::unordered_map<std::uint64_t, Call> calls_;  // By caller, then callee.
};

}  // namespace

void write_functions(Json& json, const Scope& scope, const Diff<Hists>& functions) {
  json.key("nrFunctions").integer(functions.size());
  json.key("functions").begin_array();
  for (const std::uint32_t entry : largest_entries(functions, scope.room(kMostFunctions, kLeastFunctions))) {
    const auto [hists, index] = functions.source(entry);
    json.integer(scope.ids.shown(scope.ids.of(hists.key(index, 1).text, hists.key(index, 0).text)));
    for (std::uint32_t side = 0; side < functions.nr_sides(); ++side) {
      const std::uint32_t own = functions.value(entry, side).index;
      const ph_hist_value value = own != PH_NONE ? functions.side(side).value(own) : ph_hist_value{};
      for (const std::int64_t figure : {value.period, value.children_period, value.count})
        json.integer(figure);
    }
  }
  json.end_array();
  json.key("calls").begin_array();
  Calls(scope).write(json, functions);
  json.end_array();
}

}  // namespace cli
