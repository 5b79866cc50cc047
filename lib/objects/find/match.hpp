// The one judge of whether a file is the one that ran. It looks at no file itself.
#pragma once
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "objects/base/regular_file.hpp"
#include "perfhist/dso.hpp"

namespace PERFHIST_NAMESPACE::objects {

/// A file that may be the one that ran.
struct Candidate {
  FileIdentity file = {};
  std::string_view path = {};
  std::string_view build_id = {};
  std::uint64_t symbols_digest = 0;  ///< Needed only if the identity has one.
  bool is_vouched_for = false;       ///< The user put it there as a copy, so its inode and times say nothing.
  bool is_mapped = false;            ///< The process has had it mapped ever since.
};

enum class Mismatch : std::uint8_t {
  none,
  // It is another file.
  other_build_id,
  other_symbols,
  replaced,
  overwritten,
  earlier_process,
  later_process,
  // It may be.
  touched,
  deleted,
  other_host,
  shared_path,
  unidentified,
};

/// A build id decides, with the symbols if they are known. Without one, all other evidence must agree.
Mismatch match(const Dso& ran, const Candidate& candidate);

/// For a perf map. `successor_at` is the earliest that another process is known to have had the pid.
Mismatch match(const detail::JitProcess& ran, detail::Provenance origin, const Candidate& candidate,
               std::optional<detail::EpochTime> successor_at);

/// Whether `perf record` may have read the id that it lists for `ran` from `at_path`, and not from the file
/// that ran. `ran` has no id yet.
bool may_have_misled_perf(const Dso& ran, const Candidate& at_path);

bool has_same_inode(const detail::Identity& ran, const FileIdentity& file);

/// `ErrorCode::invalid` for another file, and `not_kept` if the profile lacks what would tell.
Status status_of(Mismatch mismatch, const Dso& ran, std::string_view path);

}  // namespace PERFHIST_NAMESPACE::objects
