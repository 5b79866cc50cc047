#pragma once
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "perfhist/detail/base/worker_pool.hpp"
#include "perfhist/detail/evlist/warning.hpp"
#include "perfhist/detail/store/code_log.hpp"
#include "perfhist/detail/store/object.hpp"

namespace PERFHIST_NAMESPACE::detail {

/// How much of a location must be known.
enum class Resolution : std::uint8_t { none, symbol, line, innermost };

/// What the library's own symbolizer offers beyond a host's. `Symbolizer::internal` leads here.
class ObjectSource {
 public:
  struct Usage {
    std::size_t bytes = 0;
    std::size_t nr_descriptors = 0;
  };

  /// Finds and loads the object on first use. One that cannot be loaded knows nothing, and causes a warning.
  virtual Object& object_of(const SharedDso& dso) = 0;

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
  virtual Result<SharedDso> capture(Dso dso, const Mapping& /*mapping*/) { return SharedDso(std::move(dso)); }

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
