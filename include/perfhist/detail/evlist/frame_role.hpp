#pragma once
// The functions whose callers in a stack did not call them, or that their callers never returned to.
#include <algorithm>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string_view>

#include "perfhist/detail/store/object.hpp"

namespace PERFHIST_NAMESPACE::detail {

/// What a frame says about the address of the next outer one.
enum class FrameRole : std::uint8_t {
  unknown,            ///< Not looked up yet.
  plain,              ///< Nothing.
  interrupt_entry,    ///< It is where an interrupt or an exception stopped the code.
  system_call_entry,  ///< It follows the instruction that made a system call, unless the call has changed it.
  signal_trampoline,  ///< It is where a signal stopped the code, if the stack walker reads signal frames.
};

inline bool is_one_of(std::string_view name, std::initializer_list<std::string_view> names) {
  return std::find(names.begin(), names.end(), name) != names.end();
}

inline bool is_signal_trampoline(std::string_view function) {
  return is_one_of(function, {"__restore_rt", "__restore", "__kernel_rt_sigreturn", "__kernel_sigreturn",
                              "__vdso_rt_sigreturn", "__default_rt_sa_restorer", "__default_sa_restorer",
                              "runtime.sigreturn", "runtime.sigreturn__sigaction"});
}

/// Whether the function's first byte is put on stacks as a return address, with no call before it.
inline bool is_trampoline(std::string_view function) {
  return is_signal_trampoline(function) ||
         is_one_of(function, {"__start_context", "__startcontext", "ret_from_fork", "ret_from_fork_asm",
                              "ret_fast_syscall", "return_to_handler", "kretprobe_trampoline",
                              "__kretprobe_trampoline", "arch_rethook_trampoline"});
}

inline FrameRole role_in_kernel(std::string_view function) {
  // A breakpoint's address follows its instruction, and KVM calls its entry for NMIs.
  if (is_one_of(function, {"asm_exc_int3", "asm_exc_nmi_kvm_vmx"})) return FrameRole::plain;
  if (function.starts_with("asm_exc_") || function.starts_with("asm_sysvec_") ||
      is_one_of(function,
                {// x86-64
                 "asm_common_interrupt", "asm_spurious_interrupt", "asm_fred_entrypoint_kernel",
                 "end_repeat_nmi", "restore_regs_and_return_to_kernel", "native_irq_return_iret",
                 // x86-64 before Linux 5.8
                 "ret_from_intr", "apic_timer_interrupt", "reschedule_interrupt", "call_function_interrupt",
                 "call_function_single_interrupt", "irq_work_interrupt", "page_fault", "async_page_fault",
                 // AArch64
                 "el1h_64_irq", "el1h_64_fiq", "el1h_64_sync", "el1h_64_error", "el1_irq", "el1_sync"}))
    return FrameRole::interrupt_entry;
  if (function.starts_with("entry_SYSCALL") || function.starts_with("entry_INT80") ||
      is_one_of(function, {"asm_int80_emulation", "asm_fred_entrypoint_user", "syscall_return_via_sysret",
                           "system_call_fastpath", "el0t_64_sync", "el0_sync", "el0_svc"}))
    return FrameRole::system_call_entry;
  return FrameRole::plain;
}

/// Whether the symbol has both the byte at `offset` and the one before it.
inline bool spans(std::uint64_t start, std::uint64_t size, std::uint64_t offset) {
  return start < offset && offset - start < size;
}

/// The symbol at `offset`. For a return address it is that of the call, or the trampoline that starts there.
inline std::optional<Symbol> find_symbol_of_frame(Object& object, std::uint64_t offset, bool is_return) {
  if (!is_return || offset == 0) return object.find_symbol(offset);
  const std::optional<Symbol> caller = object.find_symbol(offset - 1);
  if (caller && (caller->size == 0 || spans(caller->start, caller->size, offset))) return caller;
  // The kernel's padding before a function holds no call. A retpoline puts its target on the stack.
  const bool is_padding =
      caller && (caller->name.starts_with("__cfi_") || caller->name.starts_with("__pfx_"));
  const std::optional<Symbol> next = object.find_symbol(offset);
  if (next && next->start == offset && (is_padding || is_trampoline(next->name))) return next;
  return caller ? object.find_symbol(offset - 1) : std::nullopt;  // The name did not outlast the second call.
}

}  // namespace PERFHIST_NAMESPACE::detail
