#include <dwarf.h>

#include <array>
#include <cstdlib>
#include <span>

#include "dwarf/dwarf.hpp"
#include "dwarf/session.hpp"

namespace perfhist::dwarf {
namespace {

Expression expression_of(std::span<const Dwarf_Op> operations) {
  Expression expression;
  for (const Dwarf_Op& operation : operations)
    expression.push_back({operation.atom, operation.number, operation.number2});
  return expression;
}

std::optional<UnwindRule> rule_of(Dwarf_Frame* frame) {
  UnwindRule rule;
  Dwarf_Op* ops = nullptr;
  std::size_t size = 0;
  if (dwarf_frame_info(frame, nullptr, nullptr, &rule.is_signal) != kProgramCounter ||
      dwarf_frame_cfa(frame, &ops, &size) != 0 || size == 0) {
    return std::nullopt;
  }
  if (size == 1 && ops->atom == DW_OP_bregx && ops->number < kNrRegisters) {
    rule.frame_register = static_cast<unsigned>(ops->number);
    rule.frame_offset = ops->number2;
  } else {
    rule.frame_expression = expression_of({ops, size});
  }

  for (unsigned number = 0; number < kNrRegisters; ++number) {
    std::array<Dwarf_Op, 3> room{};
    if (dwarf_frame_register(frame, static_cast<int>(number), room.data(), &ops, &size) != 0)
      return std::nullopt;
    // libdw calls rbx undefined where the ABI has it kept, so only a return address counts as that.
    if (size == 0 && number == kProgramCounter) rule.is_outermost = true;
    if (size == 0 || number == kStackPointer) continue;
    if (size == 2 && ops[0].atom == DW_OP_call_frame_cfa && ops[1].atom == DW_OP_plus_uconst) {
      rule.saved.push_back({number, ops[1].number, {}});
    } else {
      rule.saved.push_back({number, 0, expression_of({ops, size})});
    }
  }
  return rule;
}

class LibdwCallFrames final : public CallFrames {
 public:
  explicit LibdwCallFrames(symbols::ElfFile file)
      : file_(std::move(file)), eh_frame_(dwarf_getcfi_elf(file_.handle())) {}

  std::optional<UnwindRule> find_rule(std::uint64_t address) override {
    if (file_.machine() != EM_X86_64) return std::nullopt;
    Dwarf_Frame* frame = nullptr;
    if (dwarf_cfi_addrframe(eh_frame_.get(), address, &frame) != 0 &&
        dwarf_cfi_addrframe(debug_frame(), address, &frame) != 0) {
      return std::nullopt;
    }
    const std::unique_ptr<Dwarf_Frame, void (*)(void*)> owner(frame, std::free);
    return rule_of(frame);
  }

 private:
  struct EndCfi {
    void operator()(Dwarf_CFI* cfi) const { dwarf_cfi_end(cfi); }
  };

  /// Opening it reads all debug sections, so that waits until it is needed.
  Dwarf_CFI* debug_frame() {
    if (!session_ && file_.section_named(".debug_frame") != nullptr) session_ = begin_session(file_);
    return dwarf_getcfi(session_.get());
  }

  symbols::ElfFile file_;
  std::unique_ptr<Dwarf_CFI, EndCfi> eh_frame_;
  Session session_;
};

}  // namespace

std::unique_ptr<CallFrames> read_call_frames(symbols::ElfFile file) {
  return std::make_unique<LibdwCallFrames>(std::move(file));
}

}  // namespace perfhist::dwarf
