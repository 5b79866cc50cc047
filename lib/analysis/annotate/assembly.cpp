#include "analysis/annotate/assembly.hpp"

#include <elf.h>

#include "perfhist/detail/base/hex.hpp"

namespace PERFHIST_NAMESPACE::annotate {
namespace {

constexpr std::uint64_t kMostCodeBytes = 4 << 20;

/// A place in the function is its offset, and one elsewhere is a name if that can be trusted.
void add_target(AnnotatedInstruction& instruction, std::int64_t distance, detail::Object& object,
                const Symbol& function, const detail::CodeFacts& facts) {
  const std::uint64_t offset = instruction.offset + static_cast<std::uint64_t>(distance);
  if (instruction.kind == AnnotatedInstruction::Kind::jump && offset < function.size) {
    instruction.target = offset;
    instruction.text += detail::hex_digits(offset);
    return;
  }
  const std::uint64_t place = function.start + offset;
  if (const std::optional<Symbol> symbol = facts.is_linked ? object.find_symbol(place) : std::nullopt) {
    instruction.text += symbol->name;
    if (place != symbol->start) instruction.text += "+0x" + detail::hex_digits(place - symbol->start);
    return;
  }
  const auto bits = static_cast<std::uint64_t>(distance);
  instruction.text +=
      distance < 0 ? ".-0x" + detail::hex_digits(0 - bits) : ".+0x" + detail::hex_digits(bits);
}

}  // namespace

Result<Disassembler*> Assembly::disassembler_of(unsigned elf_machine) {
  std::unique_ptr<Disassembler>& known = disassemblers_[elf_machine];
  if (known) return known.get();
  if (elf_machine != EM_X86_64 && elf_machine != EM_386 && elf_machine != EM_AARCH64)
    return Status(ErrorCode::unsupported, "only x86 and AArch64 code is disassembled");
  Result<std::unique_ptr<Disassembler>> made =
      elf_machine == EM_AARCH64 ? aarch64_disassembler()
                                : x86_disassembler(elf_machine == EM_X86_64, is_intel_syntax_);
  if (!made.ok()) return made.status();
  known = *std::move(made);
  return known.get();
}

Result<std::vector<AnnotatedInstruction>> Assembly::read(detail::Object& object, const Symbol& function) {
  if (function.size > kMostCodeBytes)
    return Status(ErrorCode::limit, "a function is larger than the limit of 4 MiB");
  std::string code(function.size, '\0');
  const std::optional<detail::CodeFacts> facts = object.read_code(function.start, code);
  code.resize(facts ? facts->size : 0);
  if (!facts || code.empty()) return Status(ErrorCode::io, "its code was not found");
  const Result<Disassembler*> disassembler = disassembler_of(facts->elf_machine);
  if (!disassembler.ok()) return disassembler.status();

  std::vector<AnnotatedInstruction> instructions;
  for (std::size_t offset = 0; offset < code.size(); offset += instructions.back().size) {
    Decoded decoded = (*disassembler)->decode(std::string_view(code).substr(offset), facts->address + offset);
    instructions.push_back(
        {.offset = offset, .size = decoded.size, .text = std::move(decoded.text), .kind = decoded.kind});
    if (decoded.distance) add_target(instructions.back(), *decoded.distance, object, function, *facts);
  }
  return instructions;
}

}  // namespace PERFHIST_NAMESPACE::annotate
