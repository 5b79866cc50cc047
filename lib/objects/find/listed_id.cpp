#include "objects/find/listed_id.hpp"

#include <algorithm>
#include <string>
#include <utility>

#include "objects/base/build_id.hpp"
#include "objects/find/match.hpp"

namespace PERFHIST_NAMESPACE::objects {
namespace {

std::string build_id_of(Result<RegularFile> file) {
  const Result<ElfFile> elf = file.ok() ? ElfFile::open(*std::move(file)) : file.status();
  return elf.ok() ? elf->build_id() : std::string();
}

/// Whether this recording linked another file than the one that ran into the cache. A copy is younger than
/// its folder, and says nothing.
bool has_cached_other_file(const Dso& dso, const std::string& id, const SearchRoots& roots) {
  const detail::Identity& ran = dso.identity;
  const std::string entry = roots.recorders_cache + dso.path + "/" + id;
  const std::optional<detail::EpochTime> cached_at =
      roots.recorders_cache.empty() ? std::nullopt : creation_time_of(entry);
  if (!cached_at || !ran.in_use_at || cached_at <= ran.in_use_at || cached_at > ran.recorded_until)
    return false;
  const Result<RegularFile> file = RegularFile::open(entry + "/elf");
  return file.ok() && file->identity().device == ran.device && file->identity().created_at < cached_at &&
         !has_same_inode(ran, file->identity());
}

}  // namespace

void settle_listed_id(Dso& dso, const detail::ListedId& listed, const SearchRoots& roots) {
  const std::string id(listed.build_id);
  Result<RegularFile> file = RegularFile::open(dso.path);
  const Candidate at_path{.file = file.ok() ? file->identity() : FileIdentity(), .path = dso.path};
  const bool is_own = file.ok() && match(dso, at_path) == Mismatch::none;
  if (!listed.namesakes.empty()) {
    dso.identity.shares_path = std::ranges::any_of(listed.namesakes, [&](const detail::Identity& other) {
      return !has_same_inode(other, at_path.file);
    });
    if (is_own) dso.build_id = build_id_of(std::move(file));
    return;
  }
  const bool is_doubtful = !is_own && ((file.ok() && may_have_misled_perf(dso, at_path) &&
                                        build_id_matches(id, build_id_of(std::move(file)))) ||
                                       has_cached_other_file(dso, id, roots));
  dso.identity.has_others_id = is_doubtful;
  if (!is_doubtful) dso.build_id = id;
}

}  // namespace PERFHIST_NAMESPACE::objects
