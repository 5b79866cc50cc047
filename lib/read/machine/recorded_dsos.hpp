#pragma once
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <tuple>

#include "read/base/core.hpp"
#include "read/machine/environment.hpp"
#include "read/machine/lookahead.hpp"

namespace PERFHIST_NAMESPACE::read::perf {

/// When a process made a mapping, on the recording's clock. That is 0 for one that was there at the start.
struct Mapped {
  std::uint64_t time = 0;
  bool is_program = false;  ///< It is the process's executable, and no library.
};

/// Gathers all that a recording says of the object behind a mapping. It judges none of it.
class RecordedDsos {
 public:
  /// `objects` may be null.
  RecordedDsos(const Environment& environment, const Lookahead& lookahead, ObjectSource* objects)
      : environment_(environment), lookahead_(lookahead), objects_(objects) {}

  /// Mappings must come in time order. Those of one file share a `SharedDso`, which goes by the first.
  SharedDso identify(const Mapping& mapping, Mapped mapped);

  /// Tells `jit` when its process ran: from `started`, or if that is 0 since before the recording.
  void date_jit(Dso& jit, std::uint64_t started);

  /// Stops holding objects for the sake of sharing them, so that those which no map has are freed.
  void release() { files_.clear(); }

 private:
  // By path and build id as they were mapped, and then by inode and generation.
  using Key = std::tuple<std::string, std::string, std::uint64_t, std::uint64_t>;

  Provenance origin();
  std::string_view listed_id(std::string_view path) const;
  void add_listed_symbols(Dso& dso, const Mapping& mapping);
  SharedDso identify_file(Dso dso, const Mapping& mapping, Mapped mapped);
  /// A time at which the file is sure to have had the contents that ran.
  std::uint64_t last_use(std::int32_t pid, Mapped mapped) const;

  const Environment& environment_;
  const Lookahead& lookahead_;
  ObjectSource* objects_;
  std::optional<Provenance> origin_;
  std::map<Key, SharedDso> files_;
  std::map<std::string, std::shared_ptr<const std::vector<ListedSymbol>>, std::less<>> listed_;  // By path.
};

}  // namespace PERFHIST_NAMESPACE::read::perf
