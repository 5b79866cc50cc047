#include "objects/find/match.hpp"

#include <algorithm>

#include "objects/base/build_id.hpp"
#include "perfhist/detail/store/dso_naming.hpp"

namespace PERFHIST_NAMESPACE::objects {
namespace {

using detail::EpochTime, detail::Identity, detail::Provenance;

constexpr EpochTime kOneSecond = 1'000'000'000;

/// A time of modification can be set to anything, but no write came after the last change of the inode.
EpochTime written_at(const FileIdentity& file) { return std::min(file.modified_at, file.changed_at); }

/// Archives keep whole seconds, and package managers replace a file without writing to it.
bool is_from_package(const Candidate& candidate) {
  const FileIdentity& file = candidate.file;
  return file.modified_at % kOneSecond == 0 && (detail::is_system_path(candidate.path) || file.nr_links > 1);
}

/// An inode's time of change also moves when the file is linked, renamed or deleted. That cannot be told
/// from `cp -p`, which overwrites it and sets its other time back, unless one of these explains it.
bool is_change_harmless(const Identity& ran, const Candidate& candidate) {
  const FileIdentity& file = candidate.file;
  if (file.nr_links == 0) return candidate.is_mapped && file.modified_at >= file.created_at.value_or(0);
  // `perf record` ends by linking each file into its cache. That hides an earlier `cp -p` of an older build.
  if (file.nr_links > 1 && ran.recorded_until && file.changed_at <= *ran.recorded_until) return true;
  // So does a later one. A file that was written only as it was made shows that its time was not set back.
  const EpochTime writing = file.modified_at - file.created_at.value_or(0);
  return (file.nr_links > 1 && writing >= 0 && writing < 2 * kOneSecond) || is_from_package(candidate);
}

Mismatch match_times(const Identity& ran, const Candidate& candidate) {
  const FileIdentity& file = candidate.file;
  if (ran.contents && *ran.contents != Identity::Contents{file.size, file.modified_at})
    return Mismatch::overwritten;
  if (!ran.in_use_at) return Mismatch::none;
  if (written_at(file) > *ran.in_use_at) return Mismatch::overwritten;
  if (ran.inode == 0) return Mismatch::none;
  if (file.created_at > *ran.in_use_at) return Mismatch::replaced;
  return file.changed_at <= *ran.in_use_at || is_change_harmless(ran, candidate) ? Mismatch::none
                                                                                 : Mismatch::touched;
}

}  // namespace

// The device alone never counts against a file: on btrfs and overlayfs, `stat` gives another than the kernel.
bool has_same_inode(const Identity& ran, const FileIdentity& file) {
  // overlayfs numbers its layers above these.
  constexpr std::uint64_t kOwnBits = (std::uint64_t{1} << 48) - 1;
  if (ran.inode == 0 || ((ran.inode ^ file.inode) & kOwnBits) != 0) return false;
  if (ran.generation != 0 && file.generation != 0) return ran.generation == file.generation;
  return ran.origin != Provenance::other_host || ran.device == file.device;
}

Mismatch match(const Dso& ran, const Candidate& candidate) {
  const Identity& identity = ran.identity;
  const bool has_id = is_recorded(ran.build_id);
  if (has_id && !build_id_matches(ran.build_id, candidate.build_id)) return Mismatch::other_build_id;
  if (identity.symbols_digest != 0 && identity.symbols_digest != candidate.symbols_digest)
    return Mismatch::other_symbols;
  if (has_id) return Mismatch::none;

  const bool is_same_inode = has_same_inode(identity, candidate.file);
  if (candidate.is_vouched_for)
    return identity.shares_path && !is_same_inode ? Mismatch::shared_path : Mismatch::none;
  if (!is_same_inode) {
    if (identity.origin == Provenance::other_host) return Mismatch::other_host;
    if (identity.inode != 0) return Mismatch::replaced;
    if (identity.is_deleted) return Mismatch::deleted;
    if (identity.origin == Provenance::live) return Mismatch::unidentified;
  }
  return match_times(identity, candidate);
}

Mismatch match(const detail::JitProcess& ran, Provenance origin, const Candidate& candidate,
               std::optional<EpochTime> successor_at) {
  constexpr EpochTime kSlack = 2 * kOneSecond;  // For coarse file times, and for a recording's own clock.
  const EpochTime written = candidate.file.modified_at;
  if (ran.started_after && written < *ran.started_after - kSlack) return Mismatch::earlier_process;
  if (candidate.is_vouched_for) return Mismatch::none;
  if (origin == Provenance::other_host) return Mismatch::other_host;
  const bool is_late =
      (ran.ended_at && written - kSlack > *ran.ended_at) || (successor_at && written >= *successor_at);
  return is_late ? Mismatch::later_process : Mismatch::none;
}

bool may_have_misled_perf(const Dso& ran, const Candidate& at_path) {
  const Identity& identity = ran.identity;
  const FileIdentity& file = at_path.file;
  const Mismatch mismatch = match(ran, at_path);
  if (mismatch == Mismatch::none || !identity.recorded_until) return false;
  const EpochTime end = *identity.recorded_until;
  if (has_same_inode(identity, file))
    return (mismatch == Mismatch::overwritten ? written_at(file) : file.changed_at) < end;
  const bool was_there = file.created_at ? *file.created_at < end : file.changed_at <= end;
  // A container has a host name of its own, but may share a file system with us.
  const bool came_meanwhile = file.device == identity.device &&
                              file.changed_at > identity.in_use_at.value_or(end) && file.changed_at <= end;
  return was_there && (identity.origin == Provenance::this_host || came_meanwhile);
}

Status status_of(Mismatch mismatch, const Dso& ran, std::string_view path) {
  const std::string what =
      ran.identity.origin == Provenance::live ? "the file that ran" : "the file that was recorded";
  const auto other = [&](const std::string& evidence) {
    return Status(ErrorCode::invalid, std::string(path) + ": not " + what + " (" + evidence + ")");
  };
  const auto unknown = [&](const std::string& reason) {
    return Status(ErrorCode::not_kept, std::string(path) + ": it may not be " + what + " (" + reason + ")");
  };
  switch (mismatch) {
    case Mismatch::none: break;
    case Mismatch::other_build_id: return other("its build id is not " + ran.build_id);
    case Mismatch::other_symbols: return other("it has other symbols");
    case Mismatch::replaced: return other("it was replaced, or the process had another root");
    case Mismatch::overwritten: return other("it is newer");
    case Mismatch::earlier_process: return other("it was left by an earlier process");
    case Mismatch::later_process: return other("it was written by a later process");
    case Mismatch::touched: return unknown("it was changed, renamed or linked since");
    case Mismatch::deleted: return unknown("that one was deleted");
    case Mismatch::other_host: return unknown("nothing shows that it ran on this machine");
    case Mismatch::shared_path: return unknown("several files had this path");
    case Mismatch::unidentified: return unknown("its process no longer has it, and only its path is known");
  }
  return {};
}

}  // namespace PERFHIST_NAMESPACE::objects
