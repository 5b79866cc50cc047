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

/// Returns what ended the data early, if anything did.
Status decompress(Input& input, const codec::Stream::Consumer& consume) {
  const auto decoder = take(is_gzip(input.whole()) ? codec::gzip_decoder() : codec::zstd_decoder());
  PERFHIST_TRY(decoder->feed(input.whole(), consume));
  return decoder->finish(consume);
}

void read_compressed(Input& input, Destination& destination) {
  destination.limit_expansion(input.whole().size());
  const std::uint64_t most = std::clamp(256 * input.size(), std::uint64_t{256} << 20, Input::kMostInMemory);
  constexpr std::size_t kSmall = std::size_t{32} << 20;
  // A large result is at first only measured, so that one past the limit is refused before memory is spent on
  // it.
  std::string bytes;
  std::uint64_t size = 0;
  const Status flaw = decompress(input, [&](std::string_view piece) {
    size += piece.size();
    if (size > most)
      fail(ErrorCode::limit,
           absl::StrCat("it decompresses to more than the limit of ", most >> 20, " MiB for its size"));
    if (size <= kSmall) bytes += piece;
  });
  if (flaw.code() != ErrorCode::truncated) check(flaw);
  if (size > kSmall) {
    bytes.clear();
    bytes.reserve(size);
    static_cast<void>(decompress(input, [&](std::string_view piece) { bytes += piece; }));
  }
  if (is_gzip(bytes) || is_zstd(bytes)) fail(ErrorCode::format, "it is compressed twice; unpack it once");
  // Text that is cut short ends in part of a line, which could pass for a whole one.
  if (!flaw.ok() && !kPprof.recognizes(bytes) && !kPerfData.recognizes(bytes))
    bytes.erase(bytes.rfind('\n') + 1);

  Input inner{std::span<const char>(bytes)};
  inner.stand_for(input);
  try {
    read_input(inner, destination);
  } catch (const ReadError& error) {
    if (flaw.ok() || error.status.code() == ErrorCode::canceled) throw;
  }
  if (!flaw.ok()) fail(flaw.code(), flaw.message() + ", " + at_byte(input.size()));
}

}  // namespace

const Format kGzip = {"gzip", is_gzip, read_compressed};
const Format kZstd = {"zstd", is_zstd, read_compressed};

}  // namespace PERFHIST_NAMESPACE::read
