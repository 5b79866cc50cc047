#pragma once
#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

#include "perfhist/detail/store/object.hpp"

namespace PERFHIST_NAMESPACE::detail {

/// The instructions on both sides of an address in a stack, which tell how it got there. It knows x86 and
/// AArch64. Making one may open a file.
class CodeAround {
 public:
  CodeAround(Object& object, std::uint64_t offset) {
    const auto facts = offset >= kBefore ? object.read_code(offset - kBefore, bytes_) : std::nullopt;
    if (!facts || facts->size < kBefore) return;
    is_x86_ = facts->elf_machine == 3 || facts->elf_machine == 62;  // EM_386 and EM_X86_64
    is_aarch64_ = facts->elf_machine == 183;
  }

  /// If not, all other answers are false.
  bool is_known() const { return is_x86_ || is_aarch64_; }

  /// On x86 the end of other instructions can look like a call, but a call is never missed.
  bool follows_call() const {
    if (is_aarch64_) {  // bl; blr, with or without a key
      return (word_before() & 0xfc000000) == 0x94000000 || (word_before() & 0xfefff000) == 0xd63f0000;
    }
    if (!is_x86_) return false;
    for (std::size_t size = 2; size <= 7; ++size) {
      if (before(size) == 0xff && size_of_indirect_call(size) == size) return true;
    }
    return before(5) == 0xe8;
  }

  bool follows_system_call() const {
    if (is_aarch64_) return word_before() == 0xd4000001;  // svc #0
    // syscall; int $0x80
    return is_x86_ && ((before(2) == 0x0f && before(1) == 0x05) || (before(2) == 0xcd && before(1) == 0x80));
  }

  /// Whether the code does nothing but call `rt_sigreturn`.
  bool is_signal_trampoline() const {
    using namespace std::string_view_literals;
    const std::string_view code(bytes_.data() + kBefore, bytes_.size() - kBefore);
    if (is_aarch64_) return code.starts_with("\x68\x11\x80\xd2\x01\0\0\xd4"sv);
    return is_x86_ && (code.starts_with("\x48\xc7\xc0\x0f\0\0\0\x0f\x05"sv) ||
                       code.starts_with("\xb8\x0f\0\0\0\x0f\x05"sv));
  }

 private:
  static constexpr std::size_t kBefore = 7, kAfter = 9;

  std::uint32_t before(std::size_t distance) const {
    return static_cast<unsigned char>(bytes_[kBefore - distance]);
  }
  std::uint32_t word_before() const { return before(4) | before(3) << 8 | before(2) << 16 | before(1) << 24; }

  /// The size that its ModR/M and SIB bytes give to an opcode 0xff at `distance`, or 0 if that is no call.
  std::size_t size_of_indirect_call(std::size_t distance) const {
    const std::uint32_t mod = before(distance - 1) >> 6, reg = before(distance - 1) >> 3 & 7,
                        rm = before(distance - 1) & 7;
    if (reg != 2) return 0;
    if (mod == 3) return 2;
    const bool has_sib = rm == 4, has_no_base = (has_sib ? before(distance - 2) & 7 : rm) == 5;
    return (has_sib ? 3U : 2U) + (mod == 1 ? 1U : mod == 2 || has_no_base ? 4U : 0U);
  }

  std::array<char, kBefore + kAfter> bytes_{};
  bool is_x86_ = false, is_aarch64_ = false;
};

}  // namespace PERFHIST_NAMESPACE::detail
