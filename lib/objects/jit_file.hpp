#pragma once
#include <mutex>
#include <optional>
#include <string>

#include "objects/base/meter.hpp"
#include "objects/base/regular_file.hpp"
#include "objects/descriptor_budget.hpp"
#include "objects/jit/jit_map.hpp"

namespace PERFHIST_NAMESPACE::objects {

/// Follows the map file of one JIT as it grows. Any thread may use it.
class JitFile final : public OpenHold {
 public:
  struct State {
    std::uint64_t version = 0;  ///< It grows whenever names may have changed.
    Status failure;
    std::size_t first_bad_line = 0;
  };

  JitFile(Dso dso, std::shared_ptr<Meter> meter) : dso_(std::move(dso)), charge_(std::move(meter)) {}

  /// Reads what is new.
  State update();

  /// Keeps the file open, so that its last lines can be read when its process has ended. Returns the
  /// descriptor if it is new, or else -1.
  int hold();
  void spill(BinaryCache& cache) override;

  /// The name is copied to `buffer`.
  std::optional<Symbol> find(std::uint64_t address, std::string& buffer);

 private:
  Result<RegularFile> open(bool& is_running) const;
  Status read_more(const RegularFile& file, bool may_start_over);

  const Dso dso_;
  std::mutex mutex_;
  std::optional<RegularFile> held_;
  bool was_held_ = false;
  JitMap map_;
  FileIdentity read_;  // The file as it was last read.
  std::string tail_;   // The last bytes before the map's offset. They tell a file that grew from one that was
                       // written anew.
  State state_;
  Charge charge_;
};

}  // namespace PERFHIST_NAMESPACE::objects
