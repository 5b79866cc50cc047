#pragma once
#include <mutex>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <unordered_set>

#include "perfhist/text.hpp"

namespace PERFHIST_NAMESPACE::write {

/// Short forms of names, of which no two look alike. Any thread may use it.
class ShortNames {
 public:
  explicit ShortNames(std::size_t width = kShortNameWidth) : width_(width) {}

  /// Those that would look alike keep a word that tells them apart, or else get a number. Give the most
  /// important first.
  void add(std::span<const std::string_view> names);

  /// One that is new is added. The result is `name` itself, or lasts as long as this does.
  std::string_view of(std::string_view name);

 private:
  void add_alike(std::span<const std::string_view> names);
  std::string_view settle(std::string_view name, std::string text);

  std::size_t width_;
  std::mutex mutex_;
  std::unordered_map<std::string, std::string_view> known_;
  std::unordered_set<std::string> taken_;
  std::unordered_map<std::string, std::size_t> numbers_;
};

}  // namespace PERFHIST_NAMESPACE::write
