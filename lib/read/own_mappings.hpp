#pragma once
#include <chrono>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <unordered_map>
#include <unordered_set>

#include "read/base/core.hpp"
#include "self/loaded_code.hpp"

namespace PERFHIST_NAMESPACE::read {

/// Keeps the maps of this very process true, as it loads and unloads plugins and as a JIT maps code.
class OwnMappings final : public CodeFollower {
 public:
  /// `add` puts a mapping into `maps`, as `Evlist::add_mapping` does.
  OwnMappings(std::int32_t pid, Maps& maps, std::function<Status(const Mapping&)> add);

  /// For a mapping from /proc that has just been added. One `finder` serves all that were listed together.
  void note(const Mapping& mapping, self::CodeFinder& finder);

  void catch_up(std::span<const std::uint64_t> addresses, const std::span<const CodeStamp>* stamps) override;

 private:
  using Clock = std::chrono::steady_clock;

  const CodeStamp* placed_at(std::uint64_t address) const;
  /// Takes the plugins that overlap a range out of the maps.
  void displace(std::uint64_t start, std::uint64_t end);
  void place(const CodeStamp& plugin);
  /// Makes the plugin known, if what is mapped at `address` is its file.
  void learn(const CodeStamp& plugin, std::uint64_t address);
  void capture(const CodeStamp& plugin);
  /// For an address that the loader has no code at. Returns whether /proc has.
  bool add_other_code(std::uint64_t address);
  /// As /proc has it.
  std::string real_path_of(const self::PluginFile& file) const;
  bool was_searched(std::uint64_t address);
  Clock::time_point now();

  std::int32_t pid_;
  Maps& maps_;
  std::function<Status(const Mapping&)> add_;
  std::map<std::uint64_t, CodeStamp> placed_;     // By end. One that has no map was not found.
  std::unordered_map<std::uint64_t, Map> known_;  // By mark.
  std::set<std::string, std::less<>> permanent_paths_;
  std::string first_folder_;
  // Stacks can have much junk. So a page with no new code is left alone for a while, and after a search of
  // /proc that has found nothing, so is /proc.
  std::unordered_set<std::uint64_t> searched_;
  Clock::time_point searched_until_, quiet_until_;
  std::optional<Clock::time_point> now_;  // Of the sample at hand.
};

}  // namespace PERFHIST_NAMESPACE::read
