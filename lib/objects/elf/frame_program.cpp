#include "objects/elf/frame_program.hpp"

#include <array>
#include <cstddef>
#include <utility>
#include <vector>

namespace PERFHIST_NAMESPACE::objects {
namespace {

using detail::UnwindRule;

/// DW_CFA_*. The last three have an operand in their low six bits.
enum class Cfa : std::uint8_t {
  nop,
  advance_loc1 = 0x02,
  advance_loc2,
  advance_loc4,
  offset_extended,
  restore_extended,
  undefined,
  same_value,
  in_register,
  remember_state,
  restore_state,
  def_cfa,
  def_cfa_register,
  def_cfa_offset,
  def_cfa_expression,
  expression,
  offset_extended_sf,
  def_cfa_sf,
  def_cfa_offset_sf,
  val_offset,
  val_offset_sf,
  val_expression,
  negate_ra_state = 0x2d,
  args_size,
  advance_loc = 0x40,
  offset = 0x80,
  restore = 0xc0
};

/// Appends the operations of `bytes`. One that the unwinder lacks makes it fail there, whatever follows.
bool decode_expression(Bytes bytes, UnwindRule::Expression& expression) {
  using enum UnwindRule::Opcode;
  constexpr std::size_t kMostOperations = 64;
  while (bytes.size() > 0 && expression.size() < kMostOperations) {
    const std::uint8_t code = bytes.u8();
    std::uint64_t first = 0;
    if (code >= kConst1u && code < kConstu) {
      const std::size_t width = std::size_t{1} << (code - kConst1u) / 2;
      first = code % 2 != 0 ? bytes.signed_number(width) : bytes.number(width);
    } else if (code == kConstu || code == kPlusUconst || code == kRegx || code == kBregx) {
      first = bytes.varint();
    } else if (code == kConsts || (code >= kBreg0 && code < kRegx)) {
      first = bytes.signed_varint();
    }
    expression.push_back({code, first, code == kBregx ? bytes.signed_varint() : 0});
  }
  return bytes.ok() && bytes.size() == 0 && !expression.empty();
}

class FrameProgram {
 public:
  FrameProgram(const CommonEntry& common, const arch::Registers& registers)
      : common_(common), registers_(registers) {}

  /// Stops before the first row that starts past `offset`.
  bool run(Bytes program, std::uint64_t offset) {
    while (program.size() > 0 && offset_ <= offset) {
      if (!execute(program)) return false;
    }
    return program.ok();
  }

  void keep_as_first_row() { first_row_ = row_; }
  std::optional<UnwindRule> rule() const;

 private:
  /// How to find a register, in the words of the instruction that said so.
  struct Column {
    Cfa how = Cfa::same_value;
    std::uint64_t operand = 0;
    Bytes expression = {{}, false};
  };
  struct Row {
    Column frame;  // Its operand is a register.
    std::uint64_t frame_offset = 0;
    std::array<Column, arch::kMostRegisters> columns;
  };

  bool execute(Bytes& program);
  bool set(std::uint64_t number, const Column& column) {
    if (number < registers_.count) row_.columns[number] = column;  // Others, as for floats, do not matter.
    return true;
  }
  bool restore(std::uint64_t number) {
    return number >= registers_.count || set(number, first_row_.columns[number]);
  }
  bool set_frame(std::uint64_t number, std::uint64_t offset) {
    row_.frame = {Cfa::def_cfa, number};
    row_.frame_offset = offset;
    return true;
  }
  bool advance(std::uint64_t delta) {
    offset_ += delta * common_.code_factor;
    return offset_ % registers_.instruction_alignment == 0;
  }

  const CommonEntry& common_;
  const arch::Registers& registers_;
  std::uint64_t offset_ = 0;
  Row row_, first_row_;
  std::vector<Row> remembered_;
};

bool FrameProgram::execute(Bytes& program) {
  constexpr std::size_t kMostRemembered = 16;
  const std::uint8_t byte = program.u8();
  const std::uint64_t low = byte & 0x3fU, factor = common_.data_factor;
  // C++ evaluates arguments in any order, so a register's number is read before its other operand.
  const auto set_next = [&](Cfa how, std::uint64_t (Bytes::*read)(), std::uint64_t scale) {
    const std::uint64_t number = program.varint();
    return set(number, {how, (program.*read)() * scale});
  };
  const bool has_frame_register = row_.frame.how == Cfa::def_cfa;
  switch (const auto code = static_cast<Cfa>(byte == low ? byte : byte - low)) {
    case Cfa::nop:
    case Cfa::negate_ra_state: return true;  // The unwinder strips every return address.
    case Cfa::args_size: program.varint(); return true;
    case Cfa::advance_loc: return advance(low);
    case Cfa::advance_loc1: return advance(program.number(1));
    case Cfa::advance_loc2: return advance(program.number(2));
    case Cfa::advance_loc4: return advance(program.number(4));
    case Cfa::offset: return set(low, {code, program.varint() * factor});
    case Cfa::offset_extended: return set_next(Cfa::offset, &Bytes::varint, factor);
    case Cfa::offset_extended_sf: return set_next(Cfa::offset, &Bytes::signed_varint, factor);
    case Cfa::val_offset: return set_next(code, &Bytes::varint, factor);
    case Cfa::val_offset_sf: return set_next(Cfa::val_offset, &Bytes::signed_varint, factor);
    case Cfa::in_register: return set_next(code, &Bytes::varint, 1);
    case Cfa::undefined:
    case Cfa::same_value: return set(program.varint(), {code});
    case Cfa::expression:
    case Cfa::val_expression: {
      const std::uint64_t number = program.varint();
      return set(number, {code, 0, program.part(program.varint())});
    }
    case Cfa::restore: return restore(low);
    case Cfa::restore_extended: return restore(program.varint());
    case Cfa::def_cfa:
    case Cfa::def_cfa_sf: {
      const std::uint64_t number = program.varint();
      return set_frame(number, code == Cfa::def_cfa ? program.varint() : program.signed_varint() * factor);
    }
    case Cfa::def_cfa_register: return set_frame(program.varint(), row_.frame_offset);
    case Cfa::def_cfa_offset: return has_frame_register && set_frame(row_.frame.operand, program.varint());
    case Cfa::def_cfa_offset_sf:
      return has_frame_register && set_frame(row_.frame.operand, program.signed_varint() * factor);
    case Cfa::def_cfa_expression: row_.frame = {code, 0, program.part(program.varint())}; return true;
    case Cfa::remember_state: remembered_.push_back(row_); return remembered_.size() <= kMostRemembered;
    case Cfa::restore_state:
      if (remembered_.empty()) return false;
      row_ = remembered_.back();
      remembered_.pop_back();
      return true;
  }
  return false;
}

std::optional<UnwindRule> FrameProgram::rule() const {
  using enum UnwindRule::Opcode;
  UnwindRule rule;
  rule.is_signal = rule.is_trampoline = common_.is_signal;
  if (row_.frame.how == Cfa::def_cfa && row_.frame.operand < registers_.count) {
    rule.frame_register = static_cast<unsigned>(row_.frame.operand);
    rule.frame_offset = row_.frame_offset;
  } else if (!decode_expression(row_.frame.expression, rule.frame_expression)) {
    return std::nullopt;
  }
  const Cfa of_return = row_.columns[registers_.return_address].how;
  if (of_return == Cfa::same_value && !registers_.has_link_register()) return std::nullopt;
  rule.is_outermost = of_return == Cfa::undefined;
  for (unsigned number = 0; number < registers_.count; ++number) {
    const auto& [how, operand, bytes] = row_.columns[number];
    if (how == Cfa::same_value || how == Cfa::undefined || number == registers_.stack_pointer) continue;
    UnwindRule::Expression expression;
    if (how == Cfa::in_register) {
      expression = {{kRegx, operand, 0}};
    } else if (how == Cfa::val_offset) {
      expression = {{kCallFrameCfa, 0, 0}, {kPlusUconst, operand, 0}};
    } else if (how != Cfa::offset) {
      expression = {{kCallFrameCfa, 0, 0}};
      if (!decode_expression(bytes, expression)) return std::nullopt;
    }
    if (how == Cfa::val_offset || how == Cfa::val_expression) expression.push_back({kStackValue, 0, 0});
    rule.saved.push_back({number, how == Cfa::offset ? operand : 0, std::move(expression)});
  }
  return rule;
}

}  // namespace

std::optional<UnwindRule> run_frame_program(const FrameEntry& entry, std::uint64_t offset,
                                            const arch::Registers& registers) {
  if (entry.common->return_column != registers.return_address) return std::nullopt;
  FrameProgram program(*entry.common, registers);
  if (!program.run(entry.common->program, offset)) return std::nullopt;
  program.keep_as_first_row();
  return program.run(entry.program, offset) ? program.rule() : std::nullopt;
}

}  // namespace PERFHIST_NAMESPACE::objects
