#pragma once
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "read/base/core.hpp"
#include "read/records/record.hpp"

namespace PERFHIST_NAMESPACE::read::perf {

/// What the records that wait for their turn say of the future: when programs end, and which files share a
/// path. A file's reader has seen all of them before the first is applied, and a stream's about one round.
class Lookahead {
 public:
  /// An inode and its generation. The records that perf makes up for running processes have no generation.
  using File = std::pair<std::uint64_t, std::uint64_t>;
  using Files =
      std::map<std::string, std::map<File, std::uint64_t>, std::less<>>;  ///< With each one's device.

  /// For a record that the machine follows, in any order. A damaged one fails only in its turn.
  void note(const Record& record, std::uint64_t time, bool wants_files);
  /// For an exit or exec whose turn has come.
  void pass(std::int32_t pid, std::uint64_t time) { ends_.erase({pid, time}); }
  void forget_files() { files_.clear(); }

  /// When the program that `pid` runs at `time` exits or execs.
  std::optional<std::uint64_t> end_of(std::int32_t pid, std::uint64_t time) const;
  /// Up to two other files that had the path. No more are needed to tell that one of them is not at hand.
  std::vector<Identity> namesakes_of(std::string_view path, const Identity& file) const;
  const Files& files() const { return files_; }

 private:
  std::set<std::pair<std::int32_t, std::uint64_t>> ends_;
  Files files_;
};

}  // namespace PERFHIST_NAMESPACE::read::perf
