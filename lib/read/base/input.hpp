#pragma once
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "perfhist/namespace.hpp"

namespace PERFHIST_NAMESPACE::read {

/// The bytes of a profile: a file, memory, or a stream that can be read only once. Failures throw
/// `ReadError`.
class Input {
 public:
  /// Reading into one buffer of this size is faster than mapping a file, and keeps it out of our memory.
  static constexpr std::size_t kPieceSize = std::size_t{128} * 1024;
  /// The most of a stream that is held in memory, and the most that a profile may decompress to.
  static constexpr std::uint64_t kMostInMemory = std::uint64_t{1} << 30;

  /// `-` is standard input.
  explicit Input(const std::string& path);
  /// The bytes must outlive it.
  explicit Input(std::span<const char> bytes)
      : has_ended_(true), size_(bytes.size()), memory_(bytes.data(), bytes.size()) {}
  /// Fills `buffer` from an offset, unless the bytes end first.
  using Source = std::function<std::size_t(std::uint64_t offset, std::span<char> buffer)>;
  /// For bytes that are made as they are read, and so have no size. `next_piece` calls `check_end` when they
  /// have ended.
  Input(Source source, std::function<void()> check_end)
      : size_(UINT64_MAX), source_(std::move(source)), check_end_(std::move(check_end)) {}
  ~Input();
  Input(const Input&) = delete;
  Input& operator=(const Input&) = delete;

  /// The path that was given, if that is a folder, as a recording of `perf record --threads` is; otherwise
  /// empty.
  const std::string& folder() const { return folder_; }
  /// The folder that the file lies in. Empty for standard input and for memory.
  const std::string& location() const { return location_; }
  /// In nanoseconds since the epoch, or 0.
  std::int64_t modified_at() const { return modified_at_; }
  std::optional<std::int64_t> created_at() const { return created_at_; }

  /// For what was unpacked from `packed`: it takes on that file's place and time.
  void stand_for(const Input& packed) {
    location_ = packed.location_;
    modified_at_ = packed.modified_at_;
  }

  /// This reads all of a stream into memory.
  std::uint64_t size();

  /// Fills `buffer`, unless the input ends first. Returns how much it read. A stream is kept up to there.
  std::size_t read(std::uint64_t offset, std::span<char> buffer);

  /// Up to `size` bytes. It allocates only for those that there are, so `size` need not be trusted.
  std::string read(std::uint64_t offset, std::uint64_t size);

  /// Has the kernel start to read a part of a file from its disk.
  void will_need(std::uint64_t begin, std::uint64_t end) const;

  /// The whole input, which may be at most `kMostInMemory`. The result lasts as long as the input.
  std::string_view whole();

  /// Reads sequentially from the start. The result is empty at the end, and lasts until the next call. A
  /// stream is not kept, so no other way of reading may follow.
  std::string_view next_piece();
  /// Whether the other ways of reading may still follow `next_piece`.
  bool can_seek() const { return !is_stream_; }
  /// How far `next_piece` has come, and where it will end; 0 for a stream.
  std::uint64_t position() const { return position_; }
  std::uint64_t known_size() const { return is_stream_ || source_ ? 0 : size_; }

 private:
  std::size_t read_some(std::span<char> buffer, const std::uint64_t* offset) const;
  void keep_up_to(std::uint64_t end);

  int descriptor_ = -1;
  bool is_stream_ = false;
  bool has_ended_ = false;
  std::uint64_t size_ = 0;
  std::uint64_t position_ = 0;
  std::int64_t modified_at_ = 0;
  std::optional<std::int64_t> created_at_;
  std::string folder_, location_;
  std::string_view memory_;
  Source source_;
  std::function<void()> check_end_;
  std::string kept_;  // The start of a stream.
  std::vector<char> piece_;
};

}  // namespace PERFHIST_NAMESPACE::read
