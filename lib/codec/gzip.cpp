#define ZLIB_CONST
#include <zlib.h>

#include <algorithm>
#include <new>
#include <vector>

#include "codec/codec.hpp"

namespace PERFHIST_NAMESPACE::codec {
namespace {

class Gzip final : public Stream {
 public:
  explicit Gzip(bool encodes) : encodes_(encodes) {
    constexpr int kWithGzipHeader = MAX_WBITS + 16;
    const int code =
        encodes ? deflateInit2(&stream_, Z_BEST_SPEED, Z_DEFLATED, kWithGzipHeader, 8, Z_DEFAULT_STRATEGY)
                : inflateInit2(&stream_, kWithGzipHeader);
    if (code != Z_OK) throw std::bad_alloc();
  }
  ~Gzip() override { encodes_ ? deflateEnd(&stream_) : inflateEnd(&stream_); }

  Status feed(std::string_view input, const Consumer& consume) override {
    for (; !input.empty(); input.remove_prefix(std::min(input.size(), kLargestStep))) {
      PERFHIST_TRY(pump(input.substr(0, kLargestStep), Z_NO_FLUSH, consume));
    }
    return {};
  }

  Status finish(const Consumer& consume) override {
    if (encodes_) PERFHIST_TRY(pump({}, Z_FINISH, consume));
    return has_ended_ ? Status() : Status(ErrorCode::truncated, "truncated: its gzip data ends early");
  }

 private:
  static constexpr std::size_t kLargestStep = std::size_t{1} << 30;

  Status pump(std::string_view input, int flush, const Consumer& consume) {
    stream_.next_in = reinterpret_cast<const Bytef*>(input.data());
    stream_.avail_in = static_cast<uInt>(input.size());
    do {
      // A copy in whole blocks ends in zeros.
      for (; has_ended_ && stream_.avail_in > 0 && *stream_.next_in == 0; ++stream_.next_in)
        --stream_.avail_in;
      if (has_ended_ && stream_.avail_in == 0) break;
      if (has_ended_) inflateReset(&stream_);  // Another member follows, as after `cat a.gz b.gz`.
      stream_.next_out = reinterpret_cast<Bytef*>(output_.data());
      stream_.avail_out = static_cast<uInt>(output_.size());
      const int code = encodes_ ? deflate(&stream_, flush) : inflate(&stream_, flush);
      if (code == Z_MEM_ERROR) throw std::bad_alloc();
      consume({output_.data(), output_.size() - stream_.avail_out});
      has_ended_ = code == Z_STREAM_END;
      if (code != Z_OK && code != Z_BUF_ERROR && !has_ended_) {
        return {ErrorCode::format,
                std::string("damaged gzip data: ") + (stream_.msg != nullptr ? stream_.msg : zError(code))};
      }
    } while (stream_.avail_in > 0 || (stream_.avail_out == 0 && !has_ended_));
    return {};
  }

  bool encodes_;
  bool has_ended_ = false;
  std::vector<char> output_ = std::vector<char>(std::size_t{64} * 1024);
  z_stream stream_{};
};

}  // namespace

Result<std::unique_ptr<Stream>> gzip_decoder() {
  return std::unique_ptr<Stream>(std::make_unique<Gzip>(false));
}
std::unique_ptr<Stream> gzip_encoder() { return std::make_unique<Gzip>(true); }

}  // namespace PERFHIST_NAMESPACE::codec
