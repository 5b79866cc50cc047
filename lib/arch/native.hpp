// The architecture that the library itself runs on.
#pragma once
#include <ucontext.h>

#include <cstdint>
#include <span>

#include "arch/aarch64.hpp"
#include "arch/x86_64.hpp"

namespace PERFHIST_NAMESPACE::arch {

#if defined(__aarch64__)

inline constexpr bool kUnwindsNatively = true;
constexpr const Registers& native() { return aarch64::kRegisters; }

inline void take_registers(const ucontext_t& context, std::span<std::uint64_t> registers) {
  std::ranges::copy(context.uc_mcontext.regs, registers.begin());
  registers[aarch64::kStackPointer] = context.uc_mcontext.sp;
  registers[aarch64::kProgramCounter] = context.uc_mcontext.pc;
}

/// Those that a call preserves, as they are in the function that this is inlined into.
[[gnu::always_inline]] inline void take_own_registers(
    std::uint64_t* registers) {  // NOLINT: the assembly writes it.
  asm volatile(
      "stp x19, x20, [%0, 152]\n stp x21, x22, [%0, 168]\n stp x23, x24, [%0, 184]\n stp x25, x26, [%0, "
      "200]\n"
      "stp x27, x28, [%0, 216]\n stp x29, x30, [%0, 232]\n mov x16, sp\n adr x17, .\n stp x16, x17, [%0, 248]"
      :
      : "r"(registers)
      : "x16", "x17", "memory");
}

#elif defined(__x86_64__)

inline constexpr bool kUnwindsNatively = true;
constexpr const Registers& native() { return x86_64::kRegisters; }

inline void take_registers(const ucontext_t& context, std::span<std::uint64_t> registers) {
  constexpr std::array<int, 17> kInDwarfsOrder = {REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI,
                                                  REG_RBP, REG_RSP, REG_R8,  REG_R9,  REG_R10, REG_R11,
                                                  REG_R12, REG_R13, REG_R14, REG_R15, REG_RIP};
#pragma GCC unroll 17
  for (std::size_t number = 0; number < kInDwarfsOrder.size(); ++number)
    registers[number] = static_cast<std::uint64_t>(context.uc_mcontext.gregs[kInDwarfsOrder[number]]);
}

/// Those that a call preserves, as they are in the function that this is inlined into.
[[gnu::always_inline]] inline void take_own_registers(
    std::uint64_t* registers) {  // NOLINT: the assembly writes it.
  asm volatile(
      "mov %%rbx, 24(%0)\n mov %%rbp, 48(%0)\n mov %%rsp, 56(%0)\n mov %%r12, 96(%0)\n mov %%r13, 104(%0)\n"
      "mov %%r14, 112(%0)\n mov %%r15, 120(%0)\n lea 0(%%rip), %%rax\n mov %%rax, 128(%0)"
      :
      : "r"(registers)
      : "rax", "memory");
}

#else

inline constexpr bool kUnwindsNatively = false;
constexpr const Registers& native() { return x86_64::kRegisters; }
inline void take_registers(const ucontext_t& /*context*/, std::span<std::uint64_t> /*registers*/) {}
inline void take_own_registers(std::uint64_t* /*registers*/) {}

#endif

}  // namespace PERFHIST_NAMESPACE::arch
