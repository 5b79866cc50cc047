#include "unwind/frame_program.hpp"

#include <array>
#include <cstddef>

namespace PERFHIST_NAMESPACE::unwind {
namespace {

using detail::UnwindRule;
using How = UnwindRule::How;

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

class FrameProgram {
 public:
  FrameProgram(const FrameEntry& entry, const arch::Registers& registers)
      : entry_(entry), registers_(registers) {
    row_.frame.how = How::undefined;
    row_.columns.fill({.how = How::unchanged});
    first_row_ = row_;
  }

  /// Stops before the first row that starts past `offset`.
  bool run(Fields program, std::uint64_t offset) {
    while (program.left() > 0 && offset_ <= offset) {
      if (!execute(program)) return false;
    }
    return program.ok();
  }

  void keep_as_first_row() { first_row_ = row_; }
  bool write(UnwindRule& rule) const;

 private:
  /// Here an expression's operand is its distance from the entry.
  using Column = UnwindRule::Saved;
  struct Row {
    Column frame;
    std::array<Column, detail::kMostRegisters> columns;
  };

  bool execute(Fields& program);

  static bool set(Column& column, How how, std::uint64_t operand) {
    column = {column.number, how, 0, static_cast<std::int32_t>(operand)};
    return column.operand == static_cast<std::int64_t>(operand);
  }
  bool set_expression(Column& column, How how, Fields& program) {
    const Fields expression = program.part(program.varint());
    if (!set(column, how, expression.address() - entry_.address) || expression.left() > UINT16_MAX)
      return false;
    column.size = static_cast<std::uint16_t>(expression.left());
    return true;
  }
  /// Other registers, such as those for floats, do not matter.
  Column& column(std::uint64_t number) { return number < registers_.count ? row_.columns[number] : ignored_; }
  bool restore(std::uint64_t number) {
    if (number < registers_.count) row_.columns[number] = first_row_.columns[number];
    return true;
  }
  // Assembly goes back from an expression to a register with either of the short instructions, which keep
  // the other part from before the expression.
  bool set_frame(std::uint64_t number, std::uint64_t offset) {
    row_.frame.number = static_cast<std::uint8_t>(number);
    plain_frame_offset_ = offset;
    return number < registers_.count && set(row_.frame, How::is_offset, offset);
  }
  std::uint64_t frame_offset() const {
    return row_.frame.how == How::is_offset ? static_cast<std::uint64_t>(row_.frame.operand)
                                            : plain_frame_offset_;
  }
  bool advance(std::uint64_t delta) {
    offset_ += delta * entry_.common.code_factor;
    return offset_ % registers_.instruction_alignment == 0;
  }

  const FrameEntry& entry_;
  const arch::Registers& registers_;
  std::uint64_t offset_ = 0, plain_frame_offset_ = 0;
  Column ignored_;
  Row row_, first_row_;
  std::array<Row, 4> remembered_;  // Compilers need one.
  std::size_t nr_remembered_ = 0;
};

bool FrameProgram::execute(Fields& program) {
  const std::uint8_t byte = program.u8();
  const std::uint64_t low = byte & 0x3fU, factor = entry_.common.data_factor;
  // C++ evaluates arguments in any order, so a register's number is read before its other operand.
  const auto set_next = [&](How how, bool is_signed, std::uint64_t scale) {
    Column& next = column(program.varint());
    return set(next, how, program.varint(is_signed) * scale);
  };
  switch (const auto code = static_cast<Cfa>(byte == low ? byte : byte - low)) {
    case Cfa::nop:
    case Cfa::negate_ra_state: return true;  // The walker strips every return address.
    case Cfa::args_size: program.varint(); return true;
    case Cfa::advance_loc: return advance(low);
    case Cfa::advance_loc1: return advance(program.number(1));
    case Cfa::advance_loc2: return advance(program.number(2));
    case Cfa::advance_loc4: return advance(program.number(4));
    case Cfa::offset: return set(column(low), How::at_offset, program.varint() * factor);
    case Cfa::offset_extended: return set_next(How::at_offset, false, factor);
    case Cfa::offset_extended_sf: return set_next(How::at_offset, true, factor);
    case Cfa::val_offset: return set_next(How::is_offset, false, factor);
    case Cfa::val_offset_sf: return set_next(How::is_offset, true, factor);
    case Cfa::in_register: return set_next(How::in_register, false, 1);
    case Cfa::undefined: return set(column(program.varint()), How::undefined, 0);
    case Cfa::same_value: return set(column(program.varint()), How::unchanged, 0);
    case Cfa::expression: return set_expression(column(program.varint()), How::at_expression, program);
    case Cfa::val_expression: return set_expression(column(program.varint()), How::is_expression, program);
    case Cfa::restore: return restore(low);
    case Cfa::restore_extended: return restore(program.varint());
    case Cfa::def_cfa:
    case Cfa::def_cfa_sf: {
      const std::uint64_t number = program.varint();
      return set_frame(number, code == Cfa::def_cfa ? program.varint() : program.varint(true) * factor);
    }
    case Cfa::def_cfa_register: return set_frame(program.varint(), frame_offset());
    case Cfa::def_cfa_offset: return set_frame(row_.frame.number, program.varint());
    case Cfa::def_cfa_offset_sf: return set_frame(row_.frame.number, program.varint(true) * factor);
    case Cfa::def_cfa_expression: return set_expression(row_.frame, How::is_expression, program);
    case Cfa::remember_state:
      if (nr_remembered_ == remembered_.size()) return false;
      remembered_[nr_remembered_++] = row_;
      return true;
    case Cfa::restore_state:
      if (nr_remembered_ == 0) return false;
      row_ = remembered_[--nr_remembered_];
      return true;
  }
  return false;
}

bool FrameProgram::write(UnwindRule& rule) const {
  const How of_return = row_.columns[registers_.return_address].how;
  if (row_.frame.how == How::undefined || (of_return == How::unchanged && !registers_.has_link_register()))
    return false;
  rule = {row_.frame};
  rule.is_signal = rule.is_trampoline = entry_.common.is_signal;
  rule.is_outermost = of_return == How::undefined;
  std::size_t used = 0;
  const auto take_expression = [&](Column& place) {
    if (!place.has_expression()) return true;
    Fields bytes(entry_.program.table(), entry_.address + static_cast<std::uint64_t>(place.operand),
                 place.size);
    place.operand = static_cast<std::int32_t>(used);
    while (bytes.left() > 0 && used < rule.code.size()) rule.code[used++] = static_cast<char>(bytes.u8());
    return bytes.ok() && bytes.left() == 0;
  };
  if (!take_expression(rule.frame)) return false;
  for (unsigned number = 0; number < registers_.count; ++number) {
    Column place = row_.columns[number];
    if (place.how == How::unchanged || place.how == How::undefined || number == registers_.stack_pointer)
      continue;
    if (place.how == How::in_register && static_cast<unsigned>(place.operand) >= registers_.count) {
      if (number == registers_.return_address) return false;
      continue;
    }
    place.number = static_cast<std::uint8_t>(number);
    if (!take_expression(place)) return false;
    rule.slots[rule.nr_saved++] = place;
  }
  return true;
}

}  // namespace

bool run_frame_program(const FrameEntry& entry, std::uint64_t offset, const arch::Registers& registers,
                       UnwindRule& rule) {
  if (entry.common.return_column != registers.return_address) return false;
  FrameProgram program(entry, registers);
  if (!program.run(entry.common.program, offset)) return false;
  program.keep_as_first_row();
  return program.run(entry.program, offset) && program.write(rule);
}

}  // namespace PERFHIST_NAMESPACE::unwind
