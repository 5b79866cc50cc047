#pragma once
#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <string_view>

#include "read/base/read_error.hpp"

namespace PERFHIST_NAMESPACE::read {

/// Reads fields in the writer's byte order, and never past its bytes.
class Cursor {
 public:
  Cursor(std::string_view bytes, bool swapped) : rest_(bytes), swapped_(swapped) {}

  [[gnu::always_inline]] std::uint16_t u16() { return number<std::uint16_t>(); }
  [[gnu::always_inline]] std::uint32_t u32() { return number<std::uint32_t>(); }
  [[gnu::always_inline]] std::int32_t i32() { return number<std::int32_t>(); }
  [[gnu::always_inline]] std::uint64_t u64() { return number<std::uint64_t>(); }

  /// The next `count` items of `size` bytes each.
  [[gnu::always_inline]] std::string_view take(std::uint64_t count, std::size_t size = 1) {
    if (count > rest_.size() / size) [[unlikely]] {
      fail(ErrorCode::format, "damaged: its fields run past its end");
    }
    const std::string_view taken(rest_.data(), count * size);
    rest_.remove_prefix(taken.size());
    return taken;
  }
  Cursor part(std::uint64_t count, std::size_t size = 1) { return {take(count, size), swapped_}; }

  /// The text in the next `size` bytes, which ends at a NUL if there is one.
  std::string_view padded_text(std::uint64_t size) {
    const std::string_view bytes = take(size);
    return bytes.substr(0, bytes.find('\0'));
  }
  std::string_view last_text() { return padded_text(rest_.size()); }
  /// A string of a header feature, which starts with its length.
  std::string_view counted_text() { return padded_text(u32()); }

  std::size_t size() const { return rest_.size(); }
  bool swapped() const { return swapped_; }

 private:
  template <typename T>
  [[gnu::always_inline]] T number() {
    std::array<char, sizeof(T)> bytes{};
    std::memcpy(bytes.data(), take(sizeof(T)).data(), sizeof(T));
    if (swapped_) [[unlikely]] {
      return reversed<T>(bytes);
    }
    return std::bit_cast<T>(bytes);
  }
  template <typename T>
  [[gnu::noinline]] static T reversed(std::array<char, sizeof(T)> bytes) {
    std::reverse(bytes.begin(), bytes.end());
    return std::bit_cast<T>(bytes);
  }

  std::string_view rest_;
  bool swapped_;
};

/// A word of C bit-fields, which a big-endian writer lays out from the other end.
class BitFields {
 public:
  explicit BitFields(Cursor& cursor)
      : from_top_(cursor.swapped() == (std::endian::native == std::endian::little)), word_(cursor.u64()) {}

  /// `first` is the field's position in the order of declaration.
  std::uint64_t field(unsigned first, unsigned width = 1) const {
    return word_ >> (from_top_ ? 64 - first - width : first) & ((std::uint64_t{1} << width) - 1);
  }

 private:
  bool from_top_;
  std::uint64_t word_;
};

}  // namespace PERFHIST_NAMESPACE::read
