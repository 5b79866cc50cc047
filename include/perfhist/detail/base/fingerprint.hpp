#pragma once
#include <absl/hash/hash.h>

#include <array>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "perfhist/namespace.hpp"

namespace PERFHIST_NAMESPACE::detail {

/// A hash that is wide enough to stand for what was hashed.
struct Fingerprint {
  std::uint64_t low, high;
};

/// Drawn at random, so that no input can be made to collide.
struct FingerprintKeys {
  FingerprintKeys() {
    const auto now = std::chrono::steady_clock::now().time_since_epoch().count();
    for (std::uint64_t& word : words) word = absl::HashOf(&word, now);
  }

  std::array<std::uint64_t, 64> words;
};

/// The NH hash of UMAC (Black et al., 1999) on 64-bit words: the sum of the products of pairs of keyed words.
/// No product waits for another, so it is several times as fast as a chain of them.
class Fingerprinter {
 public:
  explicit Fingerprinter(const FingerprintKeys& keys) : keys_(keys.words.data()) {}

  [[gnu::always_inline]] void add(std::uint64_t a, std::uint64_t b) {
    if (used_ == kNrKeys) [[unlikely]] {  // The sum so far starts the next block.
      sum_ = product(result().low, result().high, 0);
      used_ = 2;
    }
    sum_ += product(a, b, used_);
    used_ += 2;
  }

  /// The caller adds the size too.
  [[gnu::always_inline]] void add_bytes(const void* start, std::size_t size) {
    const auto* bytes = static_cast<const unsigned char*>(start);
    // The last read overlaps the one before it, so none goes past the end.
    if (size >= 16) {
      for (std::size_t at = 0; at + 16 < size; at += 16) add(word_at(bytes + at), word_at(bytes + at + 8));
      add(word_at(bytes + size - 16), word_at(bytes + size - 8));
    } else if (size >= 8) {
      add(word_at(bytes), word_at(bytes + size - 8));
    } else if (size >= 4) {
      add(word_at<std::uint32_t>(bytes), word_at<std::uint32_t>(bytes + size - 4));
    } else if (size > 0) {
      add(bytes[0], std::uint64_t{bytes[size / 2]} << 8 | bytes[size - 1]);
    }
  }

  Fingerprint result() const {
    return {static_cast<std::uint64_t>(sum_), static_cast<std::uint64_t>(sum_ >> 64)};
  }

 private:
  __extension__ using Wide = unsigned __int128;
  static constexpr std::size_t kNrKeys = sizeof(FingerprintKeys) / sizeof(std::uint64_t);

  template <typename Word = std::uint64_t>
  [[gnu::always_inline]] static Word word_at(const unsigned char* bytes) {
    Word word;
    std::memcpy(&word, bytes, sizeof word);
    return word;
  }

  [[gnu::always_inline]] Wide product(std::uint64_t a, std::uint64_t b, std::size_t key) const {
    return Wide{a + keys_[key]} * (b + keys_[key + 1]);
  }

  const std::uint64_t* keys_;
  std::size_t used_ = 0;
  Wide sum_ = 0;
};

}  // namespace PERFHIST_NAMESPACE::detail
