// A profile of any other format, compressed. pprof files usually are.
#include <absl/strings/str_cat.h>

#include "codec/codec.hpp"
#include "read/base/format.hpp"

namespace PERFHIST_NAMESPACE::read {
namespace {

bool is_gzip(std::string_view head) { return head.starts_with("\x1f\x8b"); }

bool is_zstd(std::string_view head) {
  const bool is_skippable_frame =
      head.size() >= 4 && (head[0] & 0xf0) == 0x50 && head.substr(1, 3) == "\x2a\x4d\x18";
  return head.starts_with("\x28\xb5\x2f\xfd") || is_skippable_frame;
}

/// Unpacks as far as is asked for, and keeps only the latest bytes. To go back starts it again.
class Unpacker {
 public:
  explicit Unpacker(Input& packed) : packed_(packed), is_gzip_(is_gzip(packed.read(0, 2))) {}

  std::size_t read(std::uint64_t offset, std::span<char> buffer) {
    if (!decoder_ || offset < start_) restart();
    while (!has_ended_ && start_ + window_.size() < offset + buffer.size()) {
      const std::size_t passed = std::min<std::uint64_t>(offset - start_, window_.size());
      window_.erase(0, passed);
      start_ += passed;
      step();
    }
    return offset - start_ < window_.size() ? window_.copy(buffer.data(), buffer.size(), offset - start_) : 0;
  }

  void limit_to(std::uint64_t most) { most_ = most; }
  /// What has ended the data early, if anything has.
  Status flaw() const {
    return flaw_.code() == ErrorCode::truncated
               ? Status(flaw_.code(), flaw_.message() + ", " + at_byte(packed_at_))
               : flaw_;
  }

 private:
  void restart() {
    decoder_ = take(is_gzip_ ? codec::gzip_decoder() : codec::zstd_decoder());
    start_ = packed_at_ = 0;
    window_.clear();
    piece_.clear();
    fed_ = 0;
    has_ended_ = false;
    flaw_ = {};
  }

  void step() {
    constexpr std::size_t kStep = 1024;  // So few bytes unpack to at most 32 MiB.
    const auto keep = [&](std::string_view bytes) {
      if (start_ + window_.size() + bytes.size() > most_)
        fail(ErrorCode::limit,
             absl::StrCat("it decompresses to more than the limit of ", most_ >> 20, " MiB for its size"));
      window_ += bytes;
    };
    if (fed_ == piece_.size()) {
      piece_ = packed_.read(packed_at_, Input::kPieceSize);
      packed_at_ += piece_.size();
      fed_ = 0;
    }
    const std::string_view some = std::string_view(piece_).substr(fed_, kStep);
    fed_ += some.size();
    flaw_ = some.empty() ? decoder_->finish(keep) : decoder_->feed(some, keep);
    has_ended_ = some.empty() || !flaw_.ok();
  }

  Input& packed_;
  bool is_gzip_, has_ended_ = false;
  std::unique_ptr<codec::Stream> decoder_;
  std::string piece_, window_;
  std::size_t fed_ = 0;  // Of `piece_`.
  std::uint64_t packed_at_ = 0, start_ = 0, most_ = UINT64_MAX;
  Status flaw_;
};

/// A large result is at first only measured, so that one past the limit is refused before memory is spent on
/// it.
std::string unpack_whole(Unpacker& unpacker, std::uint64_t packed_size) {
  unpacker.limit_to(std::clamp(256 * packed_size, std::uint64_t{256} << 20, Input::kMostInMemory));
  constexpr std::size_t kSmall = std::size_t{32} << 20;
  std::string bytes, piece(Input::kPieceSize, '\0');
  std::uint64_t size = 0;
  for (std::size_t got = 0; (got = unpacker.read(size, piece)) != 0; size += got) {
    if (size + got <= kSmall) bytes.append(piece, 0, got);
  }
  if (size <= kSmall) return bytes;
  bytes.clear();
  bytes.reserve(size);
  for (std::size_t got = 0; (got = unpacker.read(bytes.size(), piece)) != 0;) bytes.append(piece, 0, got);
  return bytes;
}

void read_unpacked(Input& inner, Input& packed, const Unpacker& unpacker, Destination& destination) {
  inner.stand_for(packed);
  try {
    read_input(inner, destination);
  } catch (const ReadError& error) {
    if (unpacker.flaw().ok() || error.status.code() == ErrorCode::canceled) throw;
  }
  check(unpacker.flaw());
}

void read_compressed(Input& input, Destination& destination) {
  Unpacker unpacker(input);
  std::string head(kHeadSize, '\0');
  head.resize(unpacker.read(0, head));
  if (unpacker.flaw().code() != ErrorCode::truncated) check(unpacker.flaw());
  if (is_gzip(head) || is_zstd(head)) fail(ErrorCode::format, "it is compressed twice; unpack it once");
  if (const Format* format = find_format(head); format != nullptr && format->is_read_by_lines) {
    unpacker.limit_to(std::max(Input::kMostInMemory, 1024 * input.size()));
    // Text that is cut short ends in part of a line, which could pass for a whole one. So its end is a
    // failure.
    Input inner([&](std::uint64_t offset, std::span<char> buffer) { return unpacker.read(offset, buffer); },
                [&] { check(unpacker.flaw()); });
    return read_unpacked(inner, input, unpacker, destination);
  }
  destination.limit_expansion(input.size());
  const std::string bytes = unpack_whole(unpacker, input.size());
  if (unpacker.flaw().code() != ErrorCode::truncated) check(unpacker.flaw());
  Input inner{std::span<const char>(bytes)};
  read_unpacked(inner, input, unpacker, destination);
}

}  // namespace

std::optional<std::string> unpack_if_compressed(Input& input) {
  if (const std::string head = input.read(0, 4); !is_gzip(head) && !is_zstd(head)) return std::nullopt;
  Unpacker unpacker(input);
  std::string bytes = unpack_whole(unpacker, input.size());
  check(unpacker.flaw());
  return bytes;
}

const Format kGzip = {"gzip", is_gzip, read_compressed};
const Format kZstd = {"zstd", is_zstd, read_compressed};

}  // namespace PERFHIST_NAMESPACE::read
