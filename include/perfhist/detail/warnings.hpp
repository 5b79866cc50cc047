#pragma once
#include <cstdint>
#include <deque>
#include <string>

#include "perfhist/detail/id_index.hpp"

namespace perfhist::detail {

/// Sentences for the user, each once, and never so many that a long-lived evlist grows by them.
class Warnings {
 public:
  void add(std::string text) {
    if (texts_.size() == kMost) return;
    index_.intern(
        hash_text(text), [&](std::uint32_t id) { return texts_[id] == text; },
        [&] {
          texts_.push_back(std::move(text));
          return static_cast<std::uint32_t>(texts_.size() - 1);
        });
  }

  const std::deque<std::string>& texts() const { return texts_; }

 private:
  static constexpr std::size_t kMost = 1000;
  std::deque<std::string> texts_;
  IdIndex index_;
};

}  // namespace perfhist::detail
