// The bytes of call frame information, in a file or in this process. Nothing in `unwind/` allocates, locks or
// throws, so a signal handler may use all of it.
#pragma once
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "perfhist/namespace.hpp"

namespace PERFHIST_NAMESPACE::unwind {

/// Memory by the addresses that it is loaded at. Any of it may be missing or damaged.
class Table {
 public:
  /// Copies what can be read from `address` on, and returns how many bytes that is.
  using Copy = std::size_t (*)(std::uint64_t address, std::span<char> buffer);

  Table() = default;
  Table(std::string_view bytes, std::uint64_t address, bool is_big_endian = false, std::size_t word_size = 8)
      : bytes_(bytes), start_(address), word_size_(word_size), is_big_endian_(is_big_endian) {}
  /// For memory that may vanish, and so is read through a window.
  Table(Copy copy, std::span<char> window) : copy_(copy), window_(window) {}

  bool read(std::uint64_t address, std::uint8_t& byte) {
    if (address - start_ >= bytes_.size() && !move_window(address)) [[unlikely]]
      return false;
    byte = static_cast<std::uint8_t>(bytes_[address - start_]);
    return true;
  }

  /// These two are of a table that is not read through a window.
  std::uint64_t start() const { return start_; }
  std::size_t size() const { return bytes_.size(); }

  std::size_t word_size() const { return word_size_; }
  bool is_big_endian() const { return is_big_endian_; }

 private:
  bool move_window(std::uint64_t address) {
    if (copy_ == nullptr) return false;
    start_ = address - address % window_.size();
    bytes_ = {window_.data(), copy_(start_, window_)};
    return address - start_ < bytes_.size();
  }

  std::string_view bytes_;
  std::uint64_t start_ = 0;
  Copy copy_ = nullptr;
  std::span<char> window_;
  std::size_t word_size_ = 8;
  bool is_big_endian_ = false;
};

/// Reads a range of a table in order. Once it has failed it gives zeros, and is at its end.
class Fields {
 public:
  Fields(Table& table, std::uint64_t start, std::uint64_t size) : table_(&table), at_(start), left_(size) {}

  bool ok() const { return is_ok_; }
  std::uint64_t address() const { return at_; }
  std::uint64_t left() const { return left_; }
  Table& table() const { return *table_; }

  std::uint8_t u8() {
    std::uint8_t byte = 0;
    if (left_ == 0 || !table_->read(at_, byte)) return fail();
    ++at_;
    --left_;
    return byte;
  }

  /// Of up to 8 bytes. A signed one comes in two's complement.
  std::uint64_t number(std::size_t width, bool is_signed = false) {
    std::uint64_t value = 0;
    for (std::size_t index = 0; index < width; ++index)
      value |= std::uint64_t{u8()} << 8 * (table_->is_big_endian() ? width - 1 - index : index);
    return is_signed ? with_sign(value, 8 * width) : value;
  }

  /// In LEB128.
  std::uint64_t varint(bool is_signed = false) {
    std::uint64_t value = 0;
    std::size_t nr_bits = 0;
    for (std::uint8_t byte = 0x80; byte >= 0x80 && nr_bits < 64; nr_bits += 7) {
      byte = u8();
      value |= std::uint64_t{byte & 0x7fU} << nr_bits;
    }
    return is_signed ? with_sign(value, nr_bits) : value;
  }

  /// Passes over `size` bytes, and returns them.
  Fields part(std::uint64_t size) {
    if (size > left_) size = fail();
    left_ -= size;
    at_ += size;
    return {*table_, at_ - size, size};
  }

 private:
  static std::uint64_t with_sign(std::uint64_t value, std::size_t nr_bits) {
    return nr_bits - 1 < 63 && (value >> (nr_bits - 1) & 1) != 0 ? value | UINT64_MAX << nr_bits : value;
  }

  std::uint8_t fail() {
    is_ok_ = false;
    left_ = 0;
    return 0;
  }

  Table* table_;
  std::uint64_t at_, left_;
  bool is_ok_ = true;
};

}  // namespace PERFHIST_NAMESPACE::unwind
