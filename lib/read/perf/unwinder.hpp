#pragma once
#include <array>
#include <mutex>
#include <optional>
#include <unordered_map>
#include <vector>

#include "arch/arch.hpp"
#include "read/base/core.hpp"
#include "read/perf/sample_fields.hpp"

namespace PERFHIST_NAMESPACE::read::perf {

/// Walks the user stacks that `perf record --call-graph dwarf` copies.
class Unwinder {
 public:
  enum class Outcome : std::uint8_t { whole, stack_too_short, no_rule, no_file, other_stack, nr_outcomes };

  /// `mutex` guards the objects, which unwinders on several threads may share.
  Unwinder(ObjectSource& objects, AdaptiveMutex& mutex, const arch::Registers& layout)
      : objects_(objects), mutex_(mutex), layout_(layout) {}

  /// Appends the frames, leaf first. As in perf, a caller's address is one less than its return address. A
  /// signal's trampoline and the code that the signal interrupted made no call, and keep their own address.
  Outcome unwind(const Attr& attr, const SampleFields& fields, const Maps& maps,
                 std::vector<std::uint64_t>& chain);

  /// A walk by frame pointers misses the caller of a function that has no frame. This gives that caller's
  /// return address, if the code at `address` still has it in the link register.
  std::optional<std::uint64_t> find_linked_caller(const Attr& attr, const SampleFields& fields,
                                                  const Maps& maps, std::uint64_t address);

 private:
  /// The rule at an address of some maps, or at an offset of some object. `space` is the version of the maps,
  /// or the number of the object.
  struct Slot {
    std::uint64_t place = 0;
    std::uint64_t space = 0;
    const UnwindRule* rule = nullptr;
  };

  /// What is known of the frame that the walk has reached.
  struct State {
    std::array<std::uint64_t, arch::kMostRegisters> registers{};
    bool is_interrupted = true;       ///< Its address is not a return address.
    bool knows_stack_pointer = true;  ///< If not, the register has a lower bound.
    bool has_left_the_stack = false;  ///< A signal's handler ran on a stack of its own.
  };

  static constexpr unsigned kSlotBits = 16;

  void start(const Attr& attr, const SampleFields& fields, const Maps& maps);
  Outcome dead_end(const Maps& maps, std::uint64_t address);
  Slot& slot_of(std::uint64_t hash, std::uint64_t place) {
    return slots_[((place ^ hash) * 0x9e3779b97f4a7c15) >> (64 - kSlotBits)];
  }
  const UnwindRule* rule_at(const Maps& maps, std::uint64_t address);
  /// Equal objects have one number, and no others share it.
  std::uint64_t number_of(const SharedDso& dso);
  const UnwindRule* rule_in(const SharedDso& dso, std::uint64_t offset);
  std::uint64_t& stack_pointer() { return state_.registers[layout_.stack_pointer]; }
  std::uint64_t& frame_pointer() { return state_.registers[layout_.frame_pointer]; }
  std::uint64_t& program_counter() { return state_.registers[layout_.program_counter]; }

  /// Moves on to the caller of the frame at `address`, or says why it cannot. `rule` may be null.
  std::optional<Outcome> leave_frame(const Maps& maps, const UnwindRule* rule, std::uint64_t address);
  /// These return false if the stack does not reach far enough, or the rule makes no sense.
  bool step(const UnwindRule& rule);
  bool step_by_frame_pointer();
  bool step_over_switch(const Maps& maps, const UnwindRule& rule);
  bool step_over_signal(std::uint64_t signal_frame);
  /// Where `rule` has the frame record, as an offset from the stack pointer.
  std::optional<std::uint64_t> record_offset(const UnwindRule& rule) const;
  bool has_record_at_frame_pointer(const UnwindRule& rule);
  bool recover_stack_pointer(const UnwindRule& rule);
  /// These are for an architecture that has a `signal_frame`.
  std::optional<std::uint64_t> find_signal_frame();
  bool returns_into_vdso(const Maps& maps, std::uint64_t callee);
  std::optional<std::uint64_t> load(std::uint64_t address) const;
  std::optional<std::uint64_t> evaluate(const UnwindRule::Expression& expression, std::uint64_t frame) const;

  ObjectSource& objects_;
  AdaptiveMutex& mutex_;
  const arch::Registers layout_;
  UnwindRule frame_pointer_rule_ = layout_.frame_pointer_rule();
  UnwindRule frameless_rule_{layout_.stack_pointer};  // For a return address in the link register.
  std::vector<Slot> slots_ = std::vector<Slot>(std::size_t{1} << kSlotBits);
  // By hash. They are copies, as a `SharedDso` would keep its object from being freed.
  std::unordered_multimap<std::size_t, std::pair<Dso, std::uint64_t>> numbers_;
  State state_;
  std::uint64_t nr_releases_ = 0;  // When the slots were filled. A rule goes with its object.
  std::string_view stack_;
  Hole* hole_ = nullptr;
  std::uint64_t stack_start_ = 0;
  std::uint64_t address_mask_ = UINT64_MAX;
};

}  // namespace PERFHIST_NAMESPACE::read::perf
