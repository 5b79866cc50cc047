#pragma once
#include <cstdint>
#include <deque>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "report/base/handles.hpp"
#include "report/base/json.hpp"
#include "report/base/printable.hpp"

namespace PERFHIST_NAMESPACE::report {

/// Numbers a page's functions by name and object, so that the page stores each name once.
class FunctionIds {
 public:
  /// Stands for what is too small to show.
  static constexpr std::uint32_t kOther = 0;

  std::uint32_t of(std::string_view name, std::string_view dso) {
    if (name.empty()) name = "[unknown]";
    if (dso.empty()) dso = "[unknown]";
    if (const auto found = ids_.find({name, dso}); found != ids_.end()) return found->second;
    const auto& kept = names_.emplace_back(name, dso);
    return ids_[{kept.first, kept.second}] = static_cast<std::uint32_t>(names_.size() - 1);
  }
  std::uint32_t of(const ph_frame& frame) { return of(frame.function, frame.dso); }

  /// Returns the number by which the page refers to a function. Only functions passed here have their names
  /// written.
  std::uint32_t shown(std::uint32_t id) {
    const auto [found, is_new] = shown_ids_.try_emplace(id, static_cast<std::uint32_t>(shown_.size()));
    if (is_new) shown_.push_back(id);
    return found->second;
  }

  /// Writes the members "names" and "objects", indexed by shown id.
  void write(Json& json) const {
    for (const bool objects : {false, true}) {
      json.key(objects ? "objects" : "names").begin_array();
      for (const std::uint32_t id : shown_)
        json.string(printable((objects ? names_[id].second : names_[id].first).substr(0, kLongestName)));
      json.end_array();
    }
  }

 private:
  static constexpr std::size_t kLongestName = 1000;
  using Key = std::pair<std::string_view, std::string_view>;
  struct Hash {
    std::size_t operator()(const Key& key) const {
      return std::hash<std::string_view>()(key.first) + key.second.size();
    }
  };

  std::deque<std::pair<std::string, std::string>> names_{{"[other]", ""}};
  std::unordered_map<Key, std::uint32_t, Hash> ids_;
  std::vector<std::uint32_t> shown_{kOther};
  std::unordered_map<std::uint32_t, std::uint32_t> shown_ids_{{kOther, kOther}};
};

}  // namespace PERFHIST_NAMESPACE::report
