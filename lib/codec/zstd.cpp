#include <zstd.h>
#include <zstd_errors.h>

#include <new>
#include <vector>

#include "codec/codec.hpp"

namespace PERFHIST_NAMESPACE::codec {
namespace {

class Zstd final : public Stream {
 public:
  Zstd() {
    if (stream_ == nullptr) throw std::bad_alloc();
  }
  ~Zstd() override { ZSTD_freeDStream(stream_); }

  Status feed(std::string_view input, const Consumer& consume) override {
    ZSTD_inBuffer in{input.data(), input.size(), 0};
    for (bool is_full = false; in.pos < in.size || is_full;) {
      ZSTD_outBuffer out{output_.data(), output_.size(), 0};
      const std::size_t code = ZSTD_decompressStream(stream_, &out, &in);
      if (ZSTD_getErrorCode(code) == ZSTD_error_memory_allocation) throw std::bad_alloc();
      if (ZSTD_isError(code) != 0)
        return {ErrorCode::format, std::string("damaged zstd data: ") + ZSTD_getErrorName(code)};
      consume({output_.data(), out.pos});
      is_full = out.pos == out.size && code != 0;
      is_inside_frame_ = code != 0;
    }
    return {};
  }

  Status finish(const Consumer& /*consume*/) override {
    return is_inside_frame_ ? Status(ErrorCode::truncated, "truncated: its zstd data ends early") : Status();
  }

 private:
  std::vector<char> output_ = std::vector<char>(ZSTD_DStreamOutSize());
  bool is_inside_frame_ = false;
  ZSTD_DStream* stream_ = ZSTD_createDStream();
};

}  // namespace

Result<std::unique_ptr<Stream>> zstd_decoder() { return std::unique_ptr<Stream>(std::make_unique<Zstd>()); }

}  // namespace PERFHIST_NAMESPACE::codec
