#include "arch/arch.hpp"

#include <elf.h>

#include <algorithm>
#include <array>

#include "arch/aarch64.hpp"
#include "arch/x86_64.hpp"

namespace PERFHIST_NAMESPACE::arch {
namespace {

constexpr std::array kArchitectures = {
    Arch{"x86_64", EM_X86_64, &x86_64::kRegisters, {.decode = x86_64::decode_stub, .alignment = 8}},
    Arch{"i686", EM_386, nullptr, {.header_size = 16, .stub_size = 16, .is_in_slot_order = true}},
    Arch{"armv7l",
         EM_ARM,
         nullptr,
         {.header_size = 20, .stub_size = 12},
         MappingSymbols::bare_or_dotted,
         true},
    Arch{"aarch64",
         EM_AARCH64,
         &aarch64::kRegisters,
         {.decode = aarch64::decode_stub, .alignment = 4},
         MappingSymbols::bare_or_dotted},
    Arch{"riscv64", EM_RISCV, nullptr, {.header_size = 32, .stub_size = 16}, MappingSymbols::with_any_suffix},
};

template <typename Value, typename Projection>
const Arch& find_by(const Projection& projection, const Value& value) {
  static constexpr Arch kOther;
  const auto* found = std::ranges::find(kArchitectures, value, projection);
  return found != kArchitectures.end() ? *found : kOther;
}

}  // namespace

const Arch& of_elf_machine(unsigned machine) { return find_by(&Arch::elf_machine, machine); }

const Arch& of_return_column(std::uint64_t column) {
  return find_by(
      [&](const Arch& arch) { return arch.registers != nullptr && arch.registers->return_address == column; },
      true);
}

const Arch& of_recording(std::string_view name, std::uint64_t user_registers) {
  const bool is_arm = name.empty() ? (user_registers >> aarch64::kLinkRegister & 1) != 0 : name == "arm64";
  return find_by(&Arch::name, is_arm ? "aarch64" : name.empty() ? "x86_64" : name);
}

}  // namespace PERFHIST_NAMESPACE::arch
