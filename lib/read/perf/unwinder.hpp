#pragma once
#include <array>
#include <optional>
#include <vector>

#include "dwarf/unwind_rule.hpp"
#include "read/maps.hpp"
#include "read/perf/sample_fields.hpp"

namespace perfhist::read::perf {

/// Walks the x86-64 user stacks that `perf record --call-graph dwarf` copies.
class Unwinder {
 public:
  enum class Outcome : std::uint8_t { whole, stack_too_short, no_rule, nr_outcomes };

  explicit Unwinder(dwarf::UnwindRules& rules) : rules_(rules) {}

  /// Appends the frames, leaf first. As in perf, a caller's address is one less than its return address.
  Outcome unwind(const Attr& attr, const SampleFields& fields, const Maps& maps,
                 std::vector<std::uint64_t>& chain);

 private:
  struct Slot {
    std::uint64_t address = 0;
    std::uint64_t maps_version = 0;
    const dwarf::UnwindRule* rule = nullptr;
  };

  static constexpr unsigned kSlotBits = 14;

  const dwarf::UnwindRule* rule_at(const Maps& maps, std::uint64_t address);
  /// Returns false if the stack does not reach far enough, or the rule makes no sense.
  bool step(const dwarf::UnwindRule& rule);
  std::optional<std::uint64_t> load(std::uint64_t address) const;
  std::optional<std::uint64_t> evaluate(const dwarf::Expression& expression, std::uint64_t frame) const;

  dwarf::UnwindRules& rules_;
  // For code with no rules, such as a JIT's.
  dwarf::UnwindRule frame_pointer_rule_{
      dwarf::kFramePointer,
      16,
      {},
      {{dwarf::kFramePointer, 0 - std::uint64_t{16}}, {dwarf::kProgramCounter, 0 - std::uint64_t{8}}}};
  std::vector<Slot> slots_ = std::vector<Slot>(std::size_t{1} << kSlotBits);
  std::array<std::uint64_t, dwarf::kNrRegisters> registers_{};
  std::string_view stack_;
  std::uint64_t stack_start_ = 0;
};

}  // namespace perfhist::read::perf
