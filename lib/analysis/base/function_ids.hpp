#pragma once
#include <cstdint>
#include <deque>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>

#include "perfhist/namespace.hpp"

namespace PERFHIST_NAMESPACE::analysis {

/// Numbers functions by name and object, so that each name is stored once.
class FunctionIds {
 public:
  /// Stands for the frames that a page leaves out.
  static constexpr std::uint32_t kOther = 0;

  std::uint32_t of(std::string_view name, std::string_view dso) {
    if (name.empty()) name = "[unknown]";
    if (dso.empty()) dso = "[unknown]";
    if (const auto found = ids_.find({name, dso}); found != ids_.end()) return found->second;
    const Function& kept = functions_.emplace_back(Function{std::string(name), std::string(dso)});
    return ids_[{kept.name, kept.dso}] = static_cast<std::uint32_t>(functions_.size() - 1);
  }

  std::uint32_t size() const { return static_cast<std::uint32_t>(functions_.size()); }
  const std::string& name(std::uint32_t id) const { return functions_[id].name; }
  const std::string& dso(std::uint32_t id) const { return functions_[id].dso; }

  /// Forgets the ids from `nr_kept` on.
  void truncate(std::uint32_t nr_kept) noexcept {
    for (; size() > nr_kept; functions_.pop_back())
      ids_.erase({functions_.back().name, functions_.back().dso});
  }

  /// Notes how the function came to be in a frame.
  void note_frame(std::uint32_t id, bool is_inlined) {
    functions_[id].forms |= is_inlined ? kInlined : kCalled;
  }

  /// Bit 0 is set if the function was called, and bit 1 if it was inlined.
  int forms(std::uint32_t id) const { return functions_[id].forms; }

 private:
  static constexpr int kCalled = 1, kInlined = 2;

  struct Function {
    std::string name, dso;
    int forms = 0;
  };
  using Key = std::pair<std::string_view, std::string_view>;
  struct Hash {
    std::size_t operator()(const Key& key) const {
      return std::hash<std::string_view>()(key.first) + key.second.size();
    }
  };

  std::deque<Function> functions_{{"[other]", ""}};
  std::unordered_map<Key, std::uint32_t, Hash> ids_;
};

}  // namespace PERFHIST_NAMESPACE::analysis
