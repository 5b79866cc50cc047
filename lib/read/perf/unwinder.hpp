#pragma once
#include <cstdint>
#include <optional>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "read/base/core.hpp"
#include "read/records/record.hpp"
#include "unwind/walker.hpp"

namespace PERFHIST_NAMESPACE::read::perf {

/// The user registers and the top of the stack, as a sample has them.
struct StackCopy {
  std::uint64_t register_mask = 0;  ///< perf's `sample_regs_user`.
  std::string_view registers;       ///< A word for each of its bits.
  std::string_view bytes;           ///< From the stack pointer on.
  Hole* hole = nullptr;             ///< A part of `bytes` that has not been read yet, if any.
};

/// Walks copies of stacks by the rules in the files that their processes have mapped.
class Unwinder {
 public:
  using Outcome = unwind::Outcome;

  /// `mutex` guards the objects, which unwinders on several threads may share.
  Unwinder(ObjectSource& objects, AdaptiveMutex& mutex, const arch::Registers& layout)
      : objects_(objects), mutex_(mutex), layout_(layout) {}

  const arch::Registers& layout() const { return layout_; }

  /// Appends up to `most` frames, leaf first, with the addresses that `unwind::Walker` describes.
  Outcome unwind(const StackCopy& stack, const Maps& maps, std::vector<std::uint64_t>& chain,
                 std::size_t most = 8192);

  /// The return address in the link register, if the code at `address` has not yet saved it. The kernel's
  /// chain then lacks that caller.
  std::optional<std::uint64_t> find_linked_caller(const StackCopy& stack, const Maps& maps,
                                                  std::uint64_t address);

 private:
  struct Process;

  /// A rule by an address in an address space, or by an offset in an object.
  struct Slot {
    std::uint64_t place = 0;
    std::uint64_t space = 0;  ///< The version of the maps, or the object's number.
    const UnwindRule* rule = nullptr;
  };

  static constexpr unsigned kSlotBits = 16;

  Slot& slot_of(std::uint64_t space, std::uint64_t place) {
    return slots_[(space + place) * 0x9e3779b97f4a7c15 >> (64 - kSlotBits)];
  }
  unwind::State start(const StackCopy& stack, const Maps& maps);
  const UnwindRule* rule_at(const Maps& maps, std::uint64_t address);
  std::uint64_t number_of(const SharedDso& dso);
  const UnwindRule* rule_in(const SharedDso& dso, std::uint64_t offset);

  ObjectSource& objects_;
  AdaptiveMutex& mutex_;
  const arch::Registers& layout_;
  std::vector<Slot> slots_ = std::vector<Slot>(std::size_t{1} << kSlotBits);
  // By hash. They are copies, as a `SharedDso` would keep its object from being freed.
  std::unordered_multimap<std::size_t, std::pair<Dso, std::uint64_t>> numbers_;
  std::uint64_t nr_releases_ = 0;  // When the slots were filled. A rule goes with its object.
};

}  // namespace PERFHIST_NAMESPACE::read::perf
