#pragma once
#include <algorithm>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "write/model/spikes.hpp"
#include "write/page/scope.hpp"

namespace PERFHIST_NAMESPACE::write {

/// Numbers the combinations of a side, a command's scope, a thread's scope, a thread's state and a scope for
/// each label. Entries are sorted by `sort()`, so that each has one context.
class Contexts {
 public:
  explicit Contexts(const PageEvent& event)
      : by_command_(event.has_scopes(Scope::Kind::kCommand)),
        by_thread_(event.has_scopes(Scope::Kind::kThread)),
        by_state_(event.keeps(dimension::labels) && (std::ranges::any_of(event.events(), &Evsel::has_spans) ||
                                                     event.events()[0]->name() == "wall")) {
    for (std::uint32_t index = 0; index < event.scopes().size(); ++index) {
      const Scope& scope = event.scopes()[index];
      if (scope.kind == Scope::Kind::kCommand) commands_[scope.name] = index;
      if (scope.kind == Scope::Kind::kThread) threads_[scope.tid] = index;
      if (scope.kind != Scope::Kind::kLabel) continue;
      if (event.scopes()[index - 1].key != scope.key) labels_.emplace_back();
      labels_.back()[scope.name] = index;
    }
    for (const std::string& key : event.label_keys()) label_sort_ += ",label:" + key;
  }

  std::string sort() const {
    return std::string("dso,symbol") + (by_command_ ? ",comm" : "") + (by_thread_ ? ",pid" : "") +
           label_sort_ + (by_state_ ? ",state" : "");
  }

  std::uint32_t of(std::uint32_t side, const Hists& hists, std::uint32_t entry) {
    context_ = {side, by_command_ ? commands_[hists.key(entry, 2).text] : 0,
                by_thread_ ? threads_[hists.key(entry, by_command_ ? 3 : 2).number] : 0,
                by_state_ ? state_of(hists.key(entry, hists.nr_keys() - 1)) : 0};
    for (std::uint32_t key = 2U + by_command_ + by_thread_; auto& scopes : labels_) {
      const HistKey value = hists.key(entry, key++);
      context_.push_back(value.unknown ? 0 : scopes[value.text]);
    }
    const auto [found, is_new] = ids_.try_emplace(context_, static_cast<std::uint32_t>(listed_.size()));
    if (is_new) listed_.push_back(context_);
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
  using Context = std::vector<std::uint32_t>;

  static std::uint32_t state_of(const HistKey& key) {
    const auto* state = std::ranges::find(kStateNames, key.text);
    return static_cast<std::uint32_t>(state != kStateNames.end() ? state - kStateNames.begin() : 0);
  }

  bool by_command_, by_thread_, by_state_;
  // One that has no scope of its own gets 0, which is the scope of all samples.
  std::map<std::string_view, std::uint32_t> commands_;
  std::map<std::int64_t, std::uint32_t> threads_;
  std::vector<std::map<std::string_view, std::uint32_t>> labels_;  // For each key.
  std::string label_sort_;
  Context context_;
  std::map<Context, std::uint32_t> ids_;
  std::vector<Context> listed_;
};

}  // namespace PERFHIST_NAMESPACE::write
