#include "analysis/summary/hotspots.hpp"

#include <algorithm>
#include <map>

#include "analysis/base/errors.hpp"
#include "perfhist/detail/store/dso_naming.hpp"
#include "perfhist/detail/view/keys/frame_key.hpp"
#include "perfhist/detail/view/waits.hpp"
#include "syntax/library_names.hpp"

namespace PERFHIST_NAMESPACE::analysis {
namespace {

using detail::LocationId, detail::SelectedRow;

bool has_any(std::string_view text, std::initializer_list<std::string_view> parts) {
  return std::ranges::any_of(parts, [&](std::string_view part) { return text.find(part) != text.npos; });
}

bool is_script_function(std::string_view name, std::string_view file) {
  return name.starts_with("py::") || file.ends_with(".py") || file.ends_with(".js") ||
         file.ends_with(".rb") ||
         (!name.starts_with('[') &&
          has_any(name, {".js:", ".mjs:", ".cjs:", ".ts:", " node:", ".py:", ".py)", ".rb:"}));
}

bool is_of_script_library(std::string_view place) {
  return has_any(place, {"node:", "node_modules/", "-packages/", "/lib/python", "<frozen ", "/gems/"});
}

template <typename Key>
const Key& heaviest(const std::map<Key, std::int64_t>& amounts) {
  return std::ranges::max_element(amounts, {}, [](const auto& each) { return magnitude(each.second); })
      ->first;
}

}  // namespace

/// What is summed only for the functions that are listed.
class HotspotFinder::Details {
 public:
  std::map<LocationId, std::int64_t> by_location;
  std::map<std::vector<std::uint32_t>, std::int64_t> by_way;
  std::map<std::uint32_t, std::int64_t> by_leaf;
  std::map<std::string_view, std::int64_t> by_command;
};

HotspotFinder::HotspotFinder(Evsel& event, const ViewOptions& view, detail::Selection& selection)
    : event_(event),
      state_(detail::Access::state(event)),
      selection_(selection),
      naming_(state_.store, view),
      places_{state_.store.tables(), naming_} {
  find_interpreters();
  must(selection_.for_each(event_, [&](const SelectedRow& row) {
    if (!places_.tables.is_inlined(row.leaf)) real_leaves_.try_emplace(key_of(row.leaf), row.leaf);
  }));
}

HotspotFinder::NameAndDso HotspotFinder::key_of(LocationId location) {
  function_at(location);  // This resolves it.
  return {to_index(places_.function(location)), to_index(places_.dso_name(location))};
}

LocationId HotspotFinder::leaf_of(const SelectedRow& row) {
  if (!places_.tables.is_inlined(row.leaf)) return row.leaf;
  const auto real = real_leaves_.find(key_of(row.leaf));
  return real != real_leaves_.end() ? real->second : row.leaf;
}

std::uint32_t HotspotFinder::function_at(LocationId location) {
  if (const std::uint32_t known = classes_.class_of(location); known != kNone) return known;
  state_.resolver.resolve(location);
  const std::uint32_t id = classes_.classify(
      location, [&](LocationId each) { return detail::frame_value(places_, FrameKey::function, each); });
  if (id == functions_.size()) functions_.push_back({kind_at(location)});
  return id;
}

HotspotFinder::Kind HotspotFinder::kind_at(LocationId location) const {
  const Frame frame = places_.frame(location, false);
  const Dso& dso = *places_.tables.dso_at(location).dso;
  // Such as "[running, no stack]", which stands for no code.
  if (frame.function.empty() || (frame.function.starts_with('[') && dso.name == "[unknown]"))
    return Kind::unnamed;
  if (frame.mode == Mode::kernel) return Kind::kernel;
  if (is_script_function(frame.function, frame.file))
    return is_of_script_library(frame.function) || is_of_script_library(frame.file) ? Kind::script_library
                                                                                    : Kind::script;
  const bool is_shared = dso.name.find(".so") != dso.name.npos;
  const bool is_foreign =
      text::is_of_standard_library(frame.function) || detail::is_runtime_library(dso.name) ||
      (is_shared && detail::is_system_path(dso.path)) ||
      (frame.inlined && (frame.file.starts_with("/usr/") || frame.file.starts_with("/rustc/")));
  return is_foreign ? Kind::library : Kind::program;
}

// An object whose code is on one stack with a script's is that script's interpreter, or a library of it.
void HotspotFinder::find_interpreters() {
  is_interpreter_.resize(places_.tables.dsos.size());
  must(selection_.for_each(event_, [&](const SelectedRow& row) {
    const auto is_script = [&](LocationId location) {
      return functions_[function_at(location)].kind > Kind::program;
    };
    if (!std::ranges::any_of(row.path(), is_script)) return;
    for (const LocationId location : row.path())
      is_interpreter_[to_index(places_.tables.locations[location].dso())] = true;
  }));
}

void HotspotFinder::list_own_frames(std::span<const LocationId> path) {
  own_.clear();
  Kind highest = Kind::program;
  for (std::uint32_t at = 0; at < path.size(); ++at) {
    const Kind kind = functions_[function_at(path[at])].kind;
    if (kind < highest ||
        (kind == Kind::program && is_interpreter_[to_index(places_.tables.locations[path[at]].dso())]))
      continue;
    if (std::exchange(highest, kind) != kind) own_.clear();
    own_.push_back(at);
  }
}

LocationId HotspotFinder::system_call_of(const SelectedRow& row) {
  for (const LocationId location : row.path()) {
    const std::uint32_t id = function_at(location);
    if (functions_[id].kind == Kind::kernel &&
        has_any(name_of(id), {"__x64_sys_", "__arm64_sys_", "__do_sys_"}))
      return location;
  }
  return row.leaf;
}

std::string HotspotFinder::name_of(std::uint32_t id) const {
  return std::string(places_.tables.strings[places_.function(classes_.member_of(id))]);
}

std::vector<std::uint32_t> HotspotFinder::largest(std::int64_t Function::* figure, std::size_t count) {
  std::vector<std::uint32_t> ids;
  for (std::uint32_t id = 0; id < functions_.size(); ++id) {
    if (functions_[id].*figure != 0 && functions_[id].kind != Kind::unnamed) ids.push_back(id);
  }
  const auto end = ids.begin() + static_cast<std::ptrdiff_t>(std::min(count, ids.size()));
  std::ranges::partial_sort(ids, end, {}, [&](std::uint32_t id) {
    const LocationId location = classes_.member_of(id);
    return std::tuple(~magnitude(functions_[id].*figure), places_.tables.strings[places_.function(location)],
                      places_.tables.strings[places_.dso_name(location)],
                      places_.tables.is_inlined(location));
  });
  ids.erase(end, ids.end());
  return ids;
}

Hotspots HotspotFinder::find(const std::function<std::int64_t(const SelectedRow&)>& period_of,
                             std::size_t max_listed, bool is_of_waits) {
  Hotspots found;
  for (Function& function : functions_) function = {function.kind};
  const auto for_each_row = [&](const auto& visit) {
    must(selection_.for_each(event_, [&](const SelectedRow& row) {
      const std::int64_t period = row.shows_leaf ? period_of(row) : 0;
      if (period == 0) return;
      list_own_frames(row.path());
      visit(row, period, function_at(is_of_waits ? system_call_of(row) : leaf_of(row)));
    }));
  };
  for_each_row([&](const SelectedRow& row, std::int64_t period, std::uint32_t leaf) {
    found.base += static_cast<std::int64_t>(magnitude(period));
    functions_[leaf].self += period;
    const auto count = [&](Function& function) {
      if (std::exchange(function.latest_row, to_index(row.id)) != to_index(row.id)) function.total += period;
    };
    count(functions_[leaf]);
    for (const LocationId location : row.chain) count(functions_[function_at(location)]);
    if (!own_.empty()) functions_[function_at(row.path()[own_[0]])].charged += period;
  });

  const std::vector<std::uint32_t> own = largest(&Function::charged, max_listed),
                                   by_self = largest(&Function::self, max_listed);
  std::vector<Details> details(own.size() + by_self.size());
  for (std::uint32_t at = 0; at < own.size(); ++at) functions_[own[at]].listed_own = at;
  for (std::uint32_t at = 0; at < by_self.size(); ++at)
    functions_[by_self[at]].listed_by_self = static_cast<std::uint32_t>(own.size()) + at;
  std::vector<std::uint32_t> way;
  for_each_row([&](const SelectedRow& row, std::int64_t period, std::uint32_t leaf) {
    const std::span<const LocationId> path = row.path();
    const std::uint32_t as_own = own_.empty() ? kNone : functions_[function_at(path[own_[0]])].listed_own,
                        as_leaf = functions_[leaf].listed_by_self;
    if (as_own == kNone && as_leaf == kNone) return;
    way.clear();
    for (std::size_t at = own_.size(); at-- > 0;) {
      if (const std::uint32_t id = function_at(path[own_[at]]); way.empty() || way.back() != id)
        way.push_back(id);
    }
    const auto add = [&](Details& sums, LocationId location) {
      sums.by_location[location] += period;
      sums.by_way[way] += period;
      sums.by_leaf[leaf] += period;
      sums.by_command[places_.tables.strings[places_.tables.contexts[row.context].comm]] += period;
    };
    if (as_own != kNone) add(details[as_own], path[own_[0]]);
    // With inlined frames, the function's own line is that of its frame, and not that of the address.
    const auto frame = std::ranges::find(path, leaf, [&](LocationId each) { return function_at(each); });
    if (as_leaf != kNone) add(details[as_leaf], frame != path.end() ? *frame : row.leaf);
  });
  for (const std::uint32_t id : own)
    found.own.push_back(hotspot_of(id, functions_[id].charged, details[functions_[id].listed_own]));
  for (const std::uint32_t id : by_self)
    found.by_self.push_back(hotspot_of(id, functions_[id].self, details[functions_[id].listed_by_self]));
  return found;
}

Hotspot HotspotFinder::hotspot_of(std::uint32_t id, std::int64_t charged, const Details& details) {
  const Frame named = places_.frame(classes_.member_of(id), false);
  Hotspot spot{std::string(named.function), std::string(named.dso), named.inlined,
               functions_[id].self,         functions_[id].total,   charged};
  spot.comm = heaviest(details.by_command);
  std::map<std::pair<std::string_view, std::uint32_t>, std::int64_t> by_line;
  for (const auto& [location, period] : details.by_location) {
    if (functions_[id].kind == Kind::kernel || !state_.resolver.check_lines().ok()) break;
    state_.resolver.resolve(location, detail::Resolution::line);
    if (const Frame frame = places_.frame(location, true); frame.line != 0)
      by_line[{frame.file, frame.line}] += period;
  }
  if (!by_line.empty()) std::tie(spot.file, spot.line) = heaviest(by_line);

  // A wrapper passes nearly all that it gets on to the next function.
  const std::vector<std::uint32_t>& way = heaviest(details.by_way);
  for (std::size_t at = 0; at < way.size(); ++at) {
    const auto is_like = [&](std::size_t other) {
      return magnitude(functions_[way[at]].total - functions_[way[other]].total) <=
             magnitude(functions_[way[at]].total) / 50;
    };
    const bool is_wrapper = at > 0 && at + 3 < way.size() && is_like(at - 1) && is_like(at + 1);
    if (!is_wrapper || !spot.way.back().empty()) spot.way.push_back(is_wrapper ? "" : name_of(way[at]));
  }
  const std::uint32_t leaf = heaviest(details.by_leaf);
  const bool says_more =
      functions_[leaf].kind != Kind::unnamed && 4 * magnitude(details.by_leaf.at(leaf)) >= magnitude(charged);
  if (!way.empty() && says_more && std::ranges::count(way, leaf) == 0) spot.way.push_back(name_of(leaf));
  return spot;
}

}  // namespace PERFHIST_NAMESPACE::analysis
