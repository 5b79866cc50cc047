// The DWARF expressions that compilers and the C library use in call frame information. None of them jumps.
#pragma once
#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "unwind/table.hpp"

namespace PERFHIST_NAMESPACE::unwind {

/// DW_OP_*
enum Opcode : std::uint8_t {
  kDeref = 0x06,
  kConst1u = 0x08,
  kConstu = 0x10,
  kConsts = 0x11,
  kDrop = 0x13,
  kAnd = 0x1a,
  kMinus = 0x1c,
  kMul = 0x1e,
  kPlus = 0x22,
  kPlusUconst = 0x23,
  kShl = 0x24,
  kGe = 0x2a,
  kLit0 = 0x30,
  kLit31 = 0x4f,
  kBreg0 = 0x70,
  kBreg31 = 0x8f,
  kBregx = 0x92
};

inline std::optional<std::uint64_t> combine(std::uint8_t code, std::uint64_t a, std::uint64_t b) {
  switch (code) {
    case kDrop: return a;
    case kAnd: return a & b;
    case kMinus: return a - b;
    case kMul: return a * b;
    case kPlus: return a + b;
    case kShl: return a << b % 64;
    case kGe: return static_cast<std::int64_t>(a) >= static_cast<std::int64_t>(b);
    default: return std::nullopt;
  }
}

/// The stack starts with `first`. `memory.load(address)` gives an optional word.
template <typename Memory>
[[gnu::noinline]] std::optional<std::uint64_t> evaluate(std::string_view expression, std::uint64_t first,
                                                        std::span<const std::uint64_t> registers,
                                                        Memory& memory) {
  Table table(expression, 0);
  Fields fields(table, 0, expression.size());
  std::array<std::uint64_t, 16> values{first};
  std::size_t size = 1;
  while (fields.left() > 0) {
    const std::uint8_t code = fields.u8();
    std::optional<std::uint64_t> result;
    if (code >= kConst1u && code < kConstu) {
      result = fields.number(std::size_t{1} << (code - kConst1u) / 2, code % 2 != 0);
    } else if (code == kConstu || code == kConsts) {
      result = fields.varint(code == kConsts);
    } else if (code >= kLit0 && code <= kLit31) {
      result = code - kLit0;
    } else if ((code >= kBreg0 && code <= kBreg31) || code == kBregx) {
      const std::uint64_t number = code == kBregx ? fields.varint() : code - std::uint64_t{kBreg0};
      if (number < registers.size()) result = registers[number] + fields.varint(true);
    } else if (code == kDeref) {
      result = memory.load(values[--size]);
    } else if (code == kPlusUconst) {
      result = values[--size] + fields.varint();
    } else if (size > 1) {
      size -= 2;
      result = combine(code, values[size], values[size + 1]);
    }
    if (!result || !fields.ok() || size == values.size()) return std::nullopt;
    values[size++] = *result;
  }
  return values[size - 1];
}

}  // namespace PERFHIST_NAMESPACE::unwind
