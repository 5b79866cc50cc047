#pragma once
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>

namespace perfhist::read {

/// The bytes of a profile. Failures throw `ReadError`.
class Input {
 public:
  /// Reading into one buffer of this size is faster than mapping a file, and keeps it out of our memory.
  static constexpr std::size_t kPieceSize = std::size_t{256} * 1024;

  explicit Input(const std::string& path);
  ~Input();
  Input(const Input&) = delete;
  Input& operator=(const Input&) = delete;

  std::uint64_t size() const { return size_; }
  /// In nanoseconds since the epoch.
  std::int64_t modified_at() const { return modified_at_; }

  /// Fills `buffer`, unless the input ends first. Returns how much it read.
  std::size_t read(std::uint64_t offset, std::span<char> buffer);

  /// Up to `size` bytes. It allocates only for those that there are, so `size` need not be trusted.
  std::string read(std::uint64_t offset, std::uint64_t size);

 private:
  int descriptor_;
  std::uint64_t size_ = 0;
  std::int64_t modified_at_ = 0;
};

}  // namespace perfhist::read
