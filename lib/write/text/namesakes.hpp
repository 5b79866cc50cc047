// Tells apart the values of a key that have one text and different source files.
#pragma once
#include <algorithm>
#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "perfhist/sort_key.hpp"
#include "write/base/analysis.hpp"
#include "write/base/short_names.hpp"

namespace PERFHIST_NAMESPACE::write {

class Namesakes {
 public:
  /// The key's texts must outlive this.
  void add(const HistKey& key) {
    if (!key.path.empty()) paths_[key.text].emplace(key.path.rbegin(), key.path.rend());
  }

  /// The key's text, with as much of its path as it takes: `db/util.c:7` for a source key, and `update
  /// (enemy.lua)` for a function. It was added with the text `whole`.
  std::string text_of(std::string_view whole, const HistKey& key, KeyType type) const {
    const std::set<std::string>& all = paths_.at(whole);
    if (all.size() == 1) return std::string(key.text);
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
    if (type != KeyType::text) return std::string(key.text).append(" (").append(end).append(")");
    return std::string(end.substr(0, end.rfind('/') + 1)).append(key.text);
  }

 private:
  std::map<std::string_view, std::set<std::string>> paths_;  // By text.
};

/// A key's values as a table of `size` entries shows them. Texts last as long as it does, and any thread may
/// call it. With `names`, which must outlive it, functions and objects are short.
template <class LevelOf, class KeyOf>
class ShownKey {
 public:
  ShownKey(const SortKey& described, std::uint32_t size, ShortNames* names, LevelOf level_of, KeyOf key_of)
      : described_(described), size_(size), level_of_(level_of), key_of_(key_of) {
    if (names == nullptr) return;
    if (described.type == KeyType::symbol || described.type == KeyType::offset || described.name == "srcfunc")
      names_ = names;
    if (described.name.starts_with("dso")) names_ = &shared_->objects;
    if (names_ == nullptr) return;
    // Among the first rows, those that look alike all say what tells them apart.
    constexpr std::uint32_t kFirstRows = 500;
    std::vector<std::string_view> first;
    for (std::uint32_t entry = 0; entry < std::min(size, kFirstRows); ++entry) {
      if (level_of_(entry) == described.level) first.push_back(key_of_(entry).text);
    }
    names_->add(first);
  }

  HistKey operator()(std::uint32_t entry) const {
    HistKey value = key_of_(entry);
    const std::string_view whole = value.text;
    if (names_ != nullptr) value.text = names_->of(whole);
    if (value.path.empty()) return value;
    const std::lock_guard lock(shared_->mutex);
    for (std::uint32_t& other = shared_->nr_added; other < size_; ++other) {
      if (level_of_(other) == described_.level) shared_->namesakes.add(key_of_(other));
    }
    value.text = *shared_->texts.insert(shared_->namesakes.text_of(whole, value, described_.type)).first;
    return value;
  }

 private:
  struct Shared {
    std::mutex mutex;
    std::uint32_t nr_added = 0;
    Namesakes namesakes;  // Filled when a value first has a path, which most never do.
    std::set<std::string> texts;
    ShortNames objects{20};
  };

  SortKey described_;
  std::uint32_t size_;
  ShortNames* names_ = nullptr;
  LevelOf level_of_;
  KeyOf key_of_;
  std::shared_ptr<Shared> shared_ = std::make_shared<Shared>();
};

}  // namespace PERFHIST_NAMESPACE::write
