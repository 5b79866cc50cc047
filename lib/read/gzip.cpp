// A profile of any other format, compressed. pprof files usually are.
#include "codec/codec.hpp"
#include "read/base/format.hpp"

namespace PERFHIST_NAMESPACE::read {
namespace {

bool is_gzip(std::string_view head) { return head.starts_with("\x1f\x8b"); }

/// Returns what ended the data early, if anything did.
Status decompress(Input& input, const codec::Stream::Consumer& consume) {
  const auto decoder = take(codec::gzip_decoder());
  PERFHIST_TRY(decoder->feed(input.whole(), consume));
  return decoder->finish(consume);
}

void read_gzip(Input& input, Destination& destination) {
  constexpr std::size_t kSmall = std::size_t{32} << 20;
  // A large result is at first only measured, so that one past the limit is refused before memory is spent on
  // it.
  std::string bytes;
  std::uint64_t size = 0;
  const Status flaw = decompress(input, [&](std::string_view piece) {
    size += piece.size();
    if (size > Input::kMostInMemory)
      fail(ErrorCode::limit, "it decompresses to more than the limit of 1 GiB");
    if (size <= kSmall) bytes += piece;
  });
  if (flaw.code() != ErrorCode::truncated) check(flaw);
  if (size > kSmall) {
    bytes.clear();
    bytes.reserve(size);
    static_cast<void>(decompress(input, [&](std::string_view piece) { bytes += piece; }));
  }
  if (is_gzip(bytes)) fail(ErrorCode::format, "it is gzipped twice; run gunzip on it");
  // Text that is cut short ends in part of a line, which could pass for a whole one.
  if (!flaw.ok() && !kPprof.recognizes(bytes) && !kPerfData.recognizes(bytes))
    bytes.erase(bytes.rfind('\n') + 1);

  Input inner{std::span<const char>(bytes)};
  try {
    read_input(inner, destination);
  } catch (const ReadError& error) {
    if (flaw.ok() || error.status.code() == ErrorCode::canceled) throw;
  }
  if (!flaw.ok()) fail(flaw.code(), flaw.message() + ", " + at_byte(input.size()));
}

}  // namespace

const Format kGzip = {"gzip", is_gzip, read_gzip, true};

}  // namespace PERFHIST_NAMESPACE::read
