#include "report/page/samples.hpp"

#include <array>
#include <cmath>
#include <map>
#include <unordered_map>

#include "report/base/numbers.hpp"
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

std::uint32_t function_of(FunctionIds& ids, const Hists& hists, std::uint32_t entry) {
  return ids.of(hists.key(entry, 1).text, hists.key(entry, 0).text);
}

/// Turns the entries of one side into paths. Each path holds its entry's function, so Self is that of a
/// report.
class PathCollector {
 public:
  PathCollector(const Hists& hists, FunctionIds& ids, CallPaths& paths)
      : hists_(hists), ids_(ids), paths_(paths) {}

  void add_entry(std::uint32_t entry, std::uint32_t context, bool has_chains) {
    self_ = function_of(ids_, hists_, entry);
    context_ = context;
    ids_.note_frame(self_, (hists_.key(entry, 1).flags & PH_HIST_KEY_INLINED) != 0);
    rest_ = hists_.value(entry);
    if (has_chains) add_tree(hists_.callchain(entry, {.sz = sizeof(ph_callchain_opts)}));
    // These samples came with an empty chain, or have lost it to decay.
    add_path({&self_, 1}, 0, rest_.count, rest_.period);
  }

 private:
  struct Known {
    const char* dso = nullptr;
    std::uint32_t flags = 0, id = 0;
  };

  std::uint32_t id_of(const ph_frame& frame) {
    Known& known = by_name_[frame.function];
    if (known.dso != frame.dso || known.flags != frame.flags) {
      known = {frame.dso, frame.flags, ids_.of(frame.function, frame.dso)};
      ids_.note_frame(known.id, (frame.flags & PH_FRAME_INLINED) != 0);
    }
    return known.id;
  }

  void add_tree(const Callchain& tree) {
    std::vector<std::size_t> sizes{0};  // Of the chain, above each open node.
    for (std::uint32_t index = 0, end = tree.nr_nodes(); index < end; ++index) {
      const ph_callchain_node node = tree.node(index);
      sizes.resize(node.depth + 1);
      chain_.resize(sizes.back());
      is_inlined_.resize(sizes.back());
      for (std::uint32_t at = 0; at < node.nr_frames; ++at) {
        const ph_frame frame = tree.frame(index, at);
        chain_.push_back(id_of(frame));
        is_inlined_.push_back((frame.flags & PH_FRAME_INLINED) != 0);
      }
      sizes.push_back(chain_.size());
      if (node.hit != 0 || node.hit_count != 0) add_chain(node);
    }
  }

  void add_chain(const ph_callchain_node& node) {
    std::size_t self = chain_.size() - 1;
    while (self > 0 && chain_[self] != self_ && is_inlined_[self]) --self;
    // A precise sample's own address can be in another function than the first of its chain.
    if (chain_[self] != self_) {
      self = chain_.size();
      chain_.push_back(self_);
    }
    add_path(chain_, static_cast<std::uint32_t>(chain_.size() - 1 - self), node.hit_count, node.hit);
    rest_.count -= node.hit_count;
    rest_.period -= node.hit;
  }

  void add_path(std::span<const std::uint32_t> frames, std::uint32_t nr_after_self, std::int64_t count,
                std::int64_t period) {
    paths_.add(frames,
               {context_, nr_after_self, count, period, std::abs(percent_of(period, hists_.info().base))});
  }

  const Hists& hists_;
  FunctionIds& ids_;
  CallPaths& paths_;
  std::unordered_map<const char*, Known> by_name_;  // Within a snapshot, a name has one address.
  std::vector<std::uint32_t> chain_;
  std::vector<bool> is_inlined_;
  std::uint32_t self_ = 0, context_ = 0;
  ph_hist_value rest_{};
};

void write_totals(Json& json, const PageEvent& event, FunctionIds& ids, Contexts& contexts) {
  std::map<std::pair<std::uint32_t, std::uint32_t>, std::int64_t> totals;
  for (std::uint32_t side = 0; side < event.events().size(); ++side) {
    const Hists hists = event.create_hists(side, contexts.sort(), PH_HISTS_CHILDREN);
    for (std::uint32_t entry = 0; entry < hists.info().nr_entries; ++entry)
      totals[{contexts.of(side, hists, entry), function_of(ids, hists, entry)}] +=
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
    PathCollector collector(hists, ids, paths);
    for (std::uint32_t entry = 0; entry < hists.info().nr_entries; ++entry)
      collector.add_entry(entry, contexts.of(side, hists, entry), event.has_chains());
  }
  const bool is_folded = paths.fit(room, FunctionIds::kOther);
  json.key("periodStep").real(static_cast<double>(paths.period_step()));
  json.key("paths").string(paths.encoded());
  if (is_folded || event.filters_functions()) write_totals(json, event, ids, contexts);
  contexts.write(json);
  return paths.cost();
}

}  // namespace PERFHIST_NAMESPACE::report
