#pragma once
#include <functional>
#include <mutex>

#include "objects/base/held_file.hpp"
#include "objects/base/meter.hpp"
#include "objects/descriptor_budget.hpp"
#include "objects/jit/jitdump.hpp"
#include "objects/loaded_object.hpp"

namespace PERFHIST_NAMESPACE::objects {

/// Follows one jitdump as it grows. Any thread may use it.
class HeldJitdump final : public OpenHold {
 public:
  using Reopen = std::function<Result<RegularFile>()>;

  /// `reopen` finds the file again once it has been closed to save a descriptor.
  HeldJitdump(const RegularFile& file, Reopen reopen, std::shared_ptr<Meter> meter)
      : identity_(file.identity()),
        file_(std::in_place, file),
        reopen_(std::move(reopen)),
        charge_(std::move(meter)) {}

  /// Returns `use(Jitdump&)`, or `otherwise` if the file does not yet have a header. No other thread uses it
  /// meanwhile.
  template <typename Value, typename Use>
  Value with_index(Value otherwise, const Use& use) {
    const std::lock_guard lock(mutex_);
    return dump_ ? use(*dump_) : otherwise;
  }

  /// Reads what is new, and returns why that ended early, if it did.
  Status update();
  /// The file's name is copied to `buffer`.
  std::optional<SourceLine> find_line(std::uint64_t offset, std::string& buffer);
  std::optional<detail::UnwindRule> find_rule(std::uint64_t offset);
  std::size_t read(std::uint64_t offset, std::span<char> buffer);

  void spill(BinaryCache& cache) override;

 private:
  template <typename Use>
  void with_file(const Use& use);

  const FileIdentity identity_;
  std::mutex mutex_;
  std::optional<HeldFile> file_;
  Reopen reopen_;
  std::optional<Jitdump> dump_;
  Status failure_;
  Charge charge_;
};

/// For a `dso` whose hold is a `HeldJitdump`.
std::unique_ptr<detail::CodeLog> code_log_of(detail::SharedDso dso);
std::unique_ptr<LoadedObject> jitdump_object(const detail::SharedDso& dso, Complaints complaints,
                                             bool demangle);

}  // namespace PERFHIST_NAMESPACE::objects
