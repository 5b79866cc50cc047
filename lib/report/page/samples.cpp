#include "report/page/samples.hpp"

#include <array>
#include <cmath>
#include <map>

#include "report/base/numbers.hpp"
#include "report/model/path_walker.hpp"
#include "report/page/call_paths.hpp"

namespace PERFHIST_NAMESPACE::report {
namespace {

/// Numbers the combinations of a side, a command's scope and a thread's scope. Entries are sorted by
/// `sort()`, so that each has one context.
class Contexts {
 public:
  explicit Contexts(const PageEvent& event)
      : by_command_(event.has_scopes(Scope::Kind::kCommand)),
        by_thread_(event.has_scopes(Scope::Kind::kThread)) {
    for (std::uint32_t index = 0; index < event.scopes().size(); ++index) {
      const Scope& scope = event.scopes()[index];
      if (scope.kind == Scope::Kind::kCommand) commands_[scope.name] = index;
      if (scope.kind == Scope::Kind::kThread) threads_[scope.tid] = index;
    }
  }

  std::string sort() const {
    return std::string("dso,symbol") + (by_command_ ? ",comm" : "") + (by_thread_ ? ",pid" : "");
  }

  std::uint32_t of(std::uint32_t side, const Hists& hists, std::uint32_t entry) {
    const Context context{side, by_command_ ? commands_[hists.key(entry, 2).text] : 0,
                          by_thread_ ? threads_[hists.key(entry, by_command_ ? 3 : 2).number] : 0};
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
  using Context = std::array<std::uint32_t, 3>;

  bool by_command_, by_thread_;
  // One that has no scope of its own gets 0, which is the scope of all samples.
  std::map<std::string_view, std::uint32_t> commands_;
  std::map<std::int64_t, std::uint32_t> threads_;
  std::map<Context, std::uint32_t> ids_;
  std::vector<Context> listed_;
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

std::size_t write_samples(Json& json, const PageEvent& event, FunctionIds& ids, std::size_t room) {
  Contexts contexts(event);
  CallPaths paths;
  for (std::uint32_t side = 0; side < event.events().size(); ++side) {
    const Hists hists = event.create_hists(side, contexts.sort(), PH_HISTS_CALLCHAINS);
    PathWalker walker(hists, ids);
    for (std::uint32_t entry = 0; entry < hists.info().nr_entries; ++entry) {
      const std::uint32_t context = contexts.of(side, hists, entry);
      walker.walk(entry, event.has_chains(), [&](const PathWalker::Path& path) {
        paths.add(path.frames, {context, path.nr_after_self, path.count, path.period,
                                std::abs(percent_of(path.period, hists.info().base))});
      });
    }
  }
  const bool is_folded = paths.fit(room, FunctionIds::kOther);
  json.key("periodStep").real(static_cast<double>(paths.period_step()));
  json.key("paths").string(paths.encoded());
  if (is_folded || event.filters_functions()) write_totals(json, event, ids, contexts);
  contexts.write(json);
  return paths.cost();
}

}  // namespace PERFHIST_NAMESPACE::report
