// Tells apart the values of a key that have one text and different source files.
#pragma once
#include <algorithm>
#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <string>
#include <string_view>

#include "report/base/handles.hpp"

namespace PERFHIST_NAMESPACE::report {

inline bool has_path(const ph_hist_key& key) { return key.path != nullptr && *key.path != '\0'; }

class Namesakes {
 public:
  /// The key's texts must outlive this.
  void add(const ph_hist_key& key) {
    if (has_path(key))
      paths_[key.text].emplace(std::string_view(key.path).rbegin(), std::string_view(key.path).rend());
  }

  /// The key's text, with as much of its path as it takes: `db/util.c:7` for a source key, and `update
  /// (enemy.lua)` for a function.
  std::string text_of(const ph_hist_key& key, std::uint32_t type) const {
    const std::set<std::string>& all = paths_.at(key.text);
    if (all.size() == 1) return key.text;
    const std::string_view path = key.path;
    // Paths are kept reversed, so those with the longest common end are neighbours.
    const auto own = all.find(std::string(path.rbegin(), path.rend()));
    const auto common = [&](const std::string& other) {
      return std::ranges::mismatch(*own, other).in1 - own->begin();
    };
    const auto shared = std::max(own != all.begin() ? common(*std::prev(own)) : 0,
                                 std::next(own) != all.end() ? common(*std::next(own)) : 0);
    const std::string_view head = path.substr(0, path.size() - static_cast<std::size_t>(shared));
    const std::string_view end =
        path.substr(head.substr(0, head.empty() ? 0 : head.size() - 1).rfind('/') + 1);
    if (type != PH_KEY_TEXT) return std::string(key.text).append(" (").append(end).append(")");
    return std::string(end.substr(0, end.rfind('/') + 1)).append(key.text);
  }

 private:
  std::map<std::string_view, std::set<std::string>> paths_;  // By text.
};

/// A key's values as a table of `size` entries shows them. A text lasts until the next call, so each thread
/// needs a copy.
template <class LevelOf, class KeyOf>
class ShownKey {
 public:
  ShownKey(const ph_sort_key& described, std::uint32_t size, LevelOf level_of, KeyOf key_of)
      : described_(described), size_(size), level_of_(level_of), key_of_(key_of) {}

  ph_hist_key operator()(std::uint32_t entry) {
    ph_hist_key value = key_of_(entry);
    if (!has_path(value)) return value;
    const std::lock_guard lock(shared_->mutex);
    for (std::uint32_t& other = shared_->nr_added; other < size_; ++other) {
      if (level_of_(other) == described_.level) shared_->namesakes.add(key_of_(other));
    }
    value.text = (text_ = shared_->namesakes.text_of(value, described_.type)).c_str();
    return value;
  }

 private:
  struct Shared {
    std::mutex mutex;
    std::uint32_t nr_added = 0;
    Namesakes namesakes;  // Filled when a value first has a path, which most never do.
  };

  ph_sort_key described_;
  std::uint32_t size_;
  LevelOf level_of_;
  KeyOf key_of_;
  std::shared_ptr<Shared> shared_ = std::make_shared<Shared>();
  std::string text_;
};

}  // namespace PERFHIST_NAMESPACE::report
