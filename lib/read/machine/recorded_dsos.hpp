#pragma once
#include <cstdint>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "read/base/core.hpp"
#include "read/machine/environment.hpp"

namespace PERFHIST_NAMESPACE::read::perf {

/// Whether the recording has the host name of this machine.
bool is_of_this_host(const Environment& environment);

/// Identifies the object behind a mapping by all that the recording says of it.
class RecordedDsos {
 public:
  explicit RecordedDsos(const Environment& environment) : environment_(environment) {}

  /// Equal objects share one `SharedDso`. `generation` is the inode's, or 0.
  SharedDso identify(const Mapping& mapping, std::uint64_t generation);

  /// Stops holding objects for the sake of sharing them, so that those which no map has are freed.
  void release() { dsos_.clear(); }

 private:
  struct DsoHash {
    std::size_t operator()(const SharedDso& dso) const { return dso.hash(); }
  };

  SharedDso with_listed_build_id(Dso dso);

  const Environment& environment_;
  std::unordered_set<SharedDso, DsoHash> dsos_;
  // The files that had each path with a listed build id.
  std::unordered_map<std::string, std::vector<SharedDso>> listed_;
};

}  // namespace PERFHIST_NAMESPACE::read::perf
