#pragma once
#include <mutex>
#include <optional>

#include "objects/base/held_file.hpp"
#include "objects/binary_cache.hpp"
#include "objects/descriptor_budget.hpp"

namespace PERFHIST_NAMESPACE::objects {

/// The file of one build that live processes have mapped. Any thread may use it.
class HeldBinary final : public OpenHold {
 public:
  explicit HeldBinary(Dso dso) : dso_(std::move(dso)) {}

  /// Takes the latest file of the build, if it needs one. Returns true if that makes it hold a descriptor
  /// anew.
  bool offer(const RegularFile& file);

  /// The held file, or else one that is found as for a recording.
  Result<ElfFile> open(const Dso& dso, const SearchRoots& roots);

  /// They are loaded once, and then last as long as the hold.
  Result<SharedSymbols> symbols(const Dso& dso, BinaryCache& cache);

  void spill(BinaryCache& cache) override;

 private:
  const Dso dso_;
  std::mutex mutex_;
  std::optional<HeldFile> file_;
  SharedSymbols symbols_;
  bool was_spilled_ = false;
};

/// `held` may be null.
inline Result<ElfFile> open_binary(const Dso& dso, HeldBinary* held, const SearchRoots& roots) {
  return held != nullptr ? held->open(dso, roots) : find_binary(dso, roots);
}

}  // namespace PERFHIST_NAMESPACE::objects
