#pragma once
#include <optional>
#include <string>

#include "objects/find/binary_files.hpp"
#include "perfhist/detail/evlist/object_source.hpp"

namespace PERFHIST_NAMESPACE::objects {

struct MappedFile {
  RegularFile file;
  std::string build_id = {};  ///< A file that is not ELF has none.
  std::uint64_t symbols_digest = 0;
};

Result<MappedFile> examine(Result<RegularFile> file, const SearchRoots& roots);

/// The file behind a live mapping, if it can be told. If not, `dso` has all that a later search must match.
/// `sampled_since` stands in for the time of a mapping that has none.
std::optional<MappedFile> find_mapped_file(Dso& dso, const Mapping& mapping, const detail::MappingUse& use,
                                           detail::EpochTime sampled_since, const SearchRoots& roots);

}  // namespace PERFHIST_NAMESPACE::objects
