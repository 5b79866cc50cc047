#include "objects/find/jitdump_file.hpp"

#include "objects/find/match.hpp"
#include "objects/find/process.hpp"
#include "perfhist/detail/store/dso_naming.hpp"

namespace PERFHIST_NAMESPACE::objects {

Result<RegularFile> find_jitdump(const Dso& dump, const SearchRoots& roots, const std::string& folder) {
  // The file may have grown since, so only its inode tells.
  const auto is_same_file = [&](const Result<RegularFile>& file) {
    const detail::Identity wanted{.inode = dump.identity.inode, .generation = dump.identity.generation};
    return file.ok() && (wanted.inode == 0 || has_same_inode(wanted, file->identity()));
  };
  if (roots.symfs.empty() && dump.identity.inode != 0 && dump.pid >= 0) {
    if (Result<RegularFile> own = Process(dump.pid).open(dump.path); is_same_file(own)) return own;
  }
  Result<RegularFile> file = RegularFile::open(roots.symfs + dump.path);
  if (file.ok() && (!roots.symfs.empty() || is_same_file(file))) return file;
  if (!folder.empty()) {
    Result<RegularFile> copy = RegularFile::open(folder + "/" + std::string(detail::base_name(dump.path)));
    if (copy.ok() && (!file.ok() || copy->identity().inode != file->identity().inode)) return copy;
  }
  return file.ok() ? status_of(Mismatch::replaced, dump, dump.path) : file.status();
}

}  // namespace PERFHIST_NAMESPACE::objects
