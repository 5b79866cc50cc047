#pragma once
#include <mutex>
#include <optional>
#include <string>

#include "objects/base/held_file.hpp"
#include "objects/base/meter.hpp"
#include "objects/descriptor_budget.hpp"
#include "objects/find/perf_map_file.hpp"
#include "objects/jit/jit_map.hpp"
#include "perfhist/detail/store/dso_naming.hpp"

namespace PERFHIST_NAMESPACE::objects {

/// Follows the map file of one JIT as it grows. Any thread may use it.
class JitFile final : public OpenHold {
 public:
  struct State {
    std::uint64_t version = 0;  ///< It grows whenever names may have changed.
    Status failure;
    std::size_t first_bad_line = 0;
  };

  JitFile(PerfMapSearch search, std::shared_ptr<Meter> meter)
      : search_(std::move(search)), charge_(std::move(meter)) {}

  /// As its process knows it.
  std::string path() const { return detail::perf_map_path(search_.process.pid); }

  /// Reads what is new.
  State update();

  /// Keeps the file open, so that its last lines can be read when its process has ended. Returns the
  /// descriptor if it is new, or else -1.
  int hold();
  void spill(BinaryCache& cache) override;

  /// The name is copied to `buffer`.
  std::optional<JitMap::Found> find(std::uint64_t address, std::string& buffer);

 private:
  Status read_more(const RegularFile& file, bool may_start_over);

  const PerfMapSearch search_;
  std::mutex mutex_;
  std::optional<HeldFile> held_;
  bool was_held_ = false;
  JitMap map_;
  FileIdentity read_;  // The file as it was last read.
  std::string tail_;   // The last bytes before the map's offset. They tell a file that grew from one that was
                       // written anew.
  State state_;
  Charge charge_;
};

}  // namespace PERFHIST_NAMESPACE::objects
