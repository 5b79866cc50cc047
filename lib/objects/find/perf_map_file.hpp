#pragma once
#include <string>

#include "objects/base/regular_file.hpp"
#include "perfhist/identity.hpp"

namespace PERFHIST_NAMESPACE::objects {

/// Whose perf map is wanted, and where copies may be.
struct PerfMapSearch {
  detail::JitProcess process;
  detail::Provenance origin = detail::Provenance::unstated;
  std::string symfs = {}, folder = {};  ///< Either may be empty.

  auto operator<=>(const PerfMapSearch&) const = default;
};

/// The process's own map: in its root while it runs, in our /tmp, under `symfs`, or as a copy in `folder`.
/// The failure is `ErrorCode::io` if there is no such file at all.
Result<RegularFile> find_perf_map(const PerfMapSearch& search, bool& is_running);

}  // namespace PERFHIST_NAMESPACE::objects
