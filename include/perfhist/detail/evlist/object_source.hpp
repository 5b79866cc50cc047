#pragma once
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "perfhist/detail/base/worker_pool.hpp"
#include "perfhist/detail/evlist/warning.hpp"
#include "perfhist/detail/store/code_log.hpp"
#include "perfhist/detail/store/object.hpp"

namespace PERFHIST_NAMESPACE::detail {

/// How much of a location must be known.
enum class Resolution : std::uint8_t { none, symbol, line, innermost };

/// What a stream of records tells of a live mapping, beyond its own record.
struct MappingUse {
  /// When it was made. A host's `Mapping::time` says the same.
  std::optional<EpochTime> mapped_at = {};
  /// For a process's program, a time at which it still ran. Linux lets nothing write to it until then.
  std::optional<EpochTime> ran_at = {};
  bool is_mapped_again = false;  ///< So what the process has there now may be a later file.
  bool is_made_up = false;       ///< It has no inode because a tool wrote it, of a file of this machine.
};

/// The build id that `perf record` lists for a path. It reads that when it ends, from whatever is there then.
struct ListedId {
  std::string_view build_id;            ///< Empty if there is none.
  std::span<const Identity> namesakes;  ///< Other files that had the path.
};

/// A part of a file that is loaded.
struct LoadedSegment {
  std::uint64_t offset, size, address;
};

/// What the library's own symbolizer offers beyond a host's. `Symbolizer::internal` leads here.
class ObjectSource {
 public:
  struct Usage {
    std::size_t bytes = 0;
    std::size_t nr_descriptors = 0;
  };

  /// Finds and loads the object on first use. One that cannot be loaded knows nothing, and causes a warning.
  virtual Object& object_of(const SharedDso& dso) = 0;

  /// Reads only the file's headers, and causes no warning. Empty if the file is not at hand.
  virtual std::vector<LoadedSegment> segments_of(const SharedDso& /*dso*/) { return {}; }

  /// Whether objects may be loaded on other threads than the host's, and in any order.
  virtual bool allows_workers() const { return false; }

  /// Has `pool` load what `resolution` will need of the object. This changes no answer and no warning.
  virtual void preload(const SharedDso& dso, Resolution resolution, WorkerPool& pool) = 0;

  /// The same, for the parts of its debug information that tell what is inlined at `offsets`.
  virtual void preload_inlines(const SharedDso& /*dso*/, std::vector<std::uint64_t>&& /*offsets*/,
                               WorkerPool& /*pool*/) {}

  /// The warnings since the last call, in the order of loading.
  virtual std::vector<Warning> take_object_warnings() = 0;

  /// The host's symbolizer, which is asked before the objects are. May be null.
  virtual Symbolizer* host() const { return nullptr; }

  /// Identifies and holds the file behind a mapping of a live process. `dso` is what the mapping itself says.
  virtual Result<SharedDso> capture(Dso dso, const Mapping& /*mapping*/, const MappingUse& /*use*/) {
    return SharedDso(std::move(dso));
  }

  /// Gives a recorded file the listed id, unless the files here show that it may be another's.
  virtual void settle(Dso& dso, const ListedId& listed) {
    if (listed.namesakes.empty()) dso.build_id = listed.build_id;
  }

  /// It lasts as long as this does, and causes no warning.
  virtual SymbolTest symbol_test() {
    return [](const SharedDso& /*dso*/, std::uint64_t /*offset*/) { return false; };
  }

  /// Opens the jitdump that a process has mapped as the file `dump`. A copy may be in `folder`.
  virtual Result<std::unique_ptr<CodeLog>> open_code_log(const Dso& dump, const std::string& /*folder*/) {
    return Status(ErrorCode::unsupported, dump.path + ": no jitdump is read");
  }

  /// A C++ or Rust name as the options would have it shown.
  virtual std::string demangled(std::string_view name) const { return std::string(name); }

  /// Whether kernel addresses can be named as they are, with no mapping.
  virtual bool knows_kernel_addresses() const { return false; }

  /// Frees the objects whose `SharedDso`s have all gone. If there were any, `nr_releases` grows.
  virtual void release_unused() {}
  virtual std::uint64_t nr_releases() const { return 0; }

  /// Whether the object would now give other answers than it did, as a JIT does when its map has grown.
  virtual bool refresh(const SharedDso& /*dso*/) { return false; }

  virtual Usage usage() const { return {}; }

 protected:
  ~ObjectSource() = default;
};

}  // namespace PERFHIST_NAMESPACE::detail
