#pragma once
#include <cstdint>
#include <string_view>

#include "perfhist/namespace.hpp"

namespace PERFHIST_NAMESPACE::objects {

/// Reads fields from a table that may be damaged. Past its end it gives zeros, and is no longer `ok`.
class Bytes {
 public:
  Bytes(std::string_view bytes, bool is_big_endian) : rest_(bytes), is_big_endian_(is_big_endian) {}

  bool ok() const { return is_ok_; }
  std::size_t size() const { return rest_.size(); }

  /// What follows `offset`.
  Bytes at(std::uint64_t offset) const {
    Bytes copy = *this;
    copy.take(offset);
    return copy;
  }

  std::string_view take(std::uint64_t count) {
    is_ok_ &= count <= rest_.size();
    const std::string_view taken = is_ok_ ? rest_.substr(0, count) : std::string_view();
    rest_.remove_prefix(is_ok_ ? count : rest_.size());
    return taken;
  }
  Bytes part(std::uint64_t count) { return {take(count), is_big_endian_}; }

  /// An unsigned number of up to 8 bytes.
  std::uint64_t number(std::size_t width) {
    const std::string_view bytes = take(width);
    std::uint64_t value = 0;
    for (std::size_t index = 0; index < bytes.size(); ++index)
      value = value << 8 | static_cast<unsigned char>(bytes[is_big_endian_ ? index : width - 1 - index]);
    return value;
  }
  /// These give a negative number in two's complement.
  std::uint64_t signed_number(std::size_t width) { return extend_sign(number(width), 8 * width); }
  std::uint64_t signed_varint() {
    const std::size_t before = size();
    const std::uint64_t value = varint();
    return extend_sign(value, 7 * (before - size()));
  }
  std::uint8_t u8() { return static_cast<std::uint8_t>(number(1)); }
  std::uint32_t u32() { return static_cast<std::uint32_t>(number(4)); }
  std::uint64_t u64() { return number(8); }

  /// Seven bits to a byte, the lowest first.
  std::uint64_t varint() {
    std::uint64_t value = 0;
    for (unsigned shift = 0; shift < 64; shift += 7) {
      const std::uint8_t byte = u8();
      value |= std::uint64_t{byte & 0x7fU} << shift;
      if (byte < 0x80) break;
    }
    return value;
  }

  /// Up to a NUL, which is passed over.
  std::string_view text() {
    const std::string_view found = take(rest_.find('\0'));
    take(1);
    return found;
  }

 private:
  static std::uint64_t extend_sign(std::uint64_t value, std::size_t nr_bits) {
    const std::uint64_t sign = nr_bits - 1 < 64 ? std::uint64_t{1} << (nr_bits - 1) : 0;
    return (value ^ sign) - sign;
  }

  std::string_view rest_;
  bool is_big_endian_;
  bool is_ok_ = true;
};

}  // namespace PERFHIST_NAMESPACE::objects
