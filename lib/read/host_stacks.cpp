// Unwinds the copies of stacks that a host has taken.
#include <algorithm>
#include <bit>
#include <memory>

#include "arch/native.hpp"
#include "perfhist/unwind.hpp"
#include "read/perf/unwinder.hpp"

namespace PERFHIST_NAMESPACE {
namespace read {
namespace {

using perf::Unwinder;

/// An evlist keeps it, for the rules that it has cached.
struct HostUnwinder {
  HostUnwinder(ObjectSource& objects, const arch::Registers& layout) : unwinder(objects, mutex, layout) {}

  AdaptiveMutex mutex;
  Unwinder unwinder;
  std::vector<std::uint64_t> chain;
};

Status check_registers(const UserStack& stack, const arch::Registers& layout) {
  if (std::cmp_not_equal(std::popcount(stack.register_mask), stack.registers.size()))
    return {ErrorCode::invalid, "a stack needs one register for each bit of its mask"};
  for (const unsigned needed : {layout.program_counter, layout.stack_pointer}) {
    const auto bit =
        std::ranges::find(layout.of_perf_bit, static_cast<int>(needed)) - layout.of_perf_bit.begin();
    if ((stack.register_mask >> bit & 1) == 0)
      return {ErrorCode::invalid, "a stack's mask needs the program counter and the stack pointer"};
  }
  return {};
}

}  // namespace
}  // namespace read

Result<ErrorCode> unwind_copy(Evlist& evlist, Sample& sample, std::span<std::uint64_t> buffer,
                              const UserStack& stack) {
  using namespace read;
  ReaderPort port(evlist);
  const arch::Registers* layout = stack.elf_machine != 0   ? arch::of_elf_machine(stack.elf_machine).registers
                                  : arch::kUnwindsNatively ? &arch::native()
                                                           : nullptr;
  if (layout == nullptr) return Status(ErrorCode::unsupported, "only x86-64 and AArch64 stacks are unwound");
  if (port.objects() == nullptr)
    return Status(ErrorCode::unsupported, "this evlist reads no binaries, and so no rules");
  PERFHIST_TRY(check_registers(stack, *layout));
  const Result<const Maps*> maps = port.maps_of(sample);
  if (!maps.ok()) return maps.status();

  std::shared_ptr<void>& kept = port.unwinder();
  if (!kept || &static_cast<HostUnwinder*>(kept.get())->unwinder.layout() != layout)
    kept = std::make_shared<HostUnwinder>(*port.objects(), *layout);
  auto& [mutex, unwinder, chain] = *static_cast<HostUnwinder*>(kept.get());
  const std::string_view registers(reinterpret_cast<const char*>(stack.registers.data()),
                                   stack.registers.size_bytes());
  chain.clear();
  const Maps none;
  const unwind::Outcome outcome =
      unwinder.unwind({stack.register_mask, registers, stack.bytes}, *maps != nullptr ? **maps : none, chain,
                      std::min(buffer.size(), kMaxStackDepth));
  sample.addresses = {buffer.begin(), std::ranges::copy(chain, buffer.begin()).out};
  sample.has_call_sites = true;
  return unwind::code_of(outcome);
}

}  // namespace PERFHIST_NAMESPACE
