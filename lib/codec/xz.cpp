#include <lzma.h>

#include <new>
#include <vector>

#include "codec/codec.hpp"

namespace PERFHIST_NAMESPACE::codec {
namespace {

class Xz final : public Stream {
 public:
  Xz() {
    constexpr std::uint64_t kMostMemory = std::uint64_t{256} << 20;
    if (lzma_stream_decoder(&stream_, kMostMemory, 0) != LZMA_OK) throw std::bad_alloc();
  }
  ~Xz() override { lzma_end(&stream_); }

  Status feed(std::string_view input, const Consumer& consume) override {
    stream_.next_in = reinterpret_cast<const std::uint8_t*>(input.data());
    stream_.avail_in = input.size();
    for (bool is_full = false; !has_ended_ && (stream_.avail_in > 0 || is_full);) {
      stream_.next_out = reinterpret_cast<std::uint8_t*>(output_.data());
      stream_.avail_out = output_.size();
      const lzma_ret code = lzma_code(&stream_, LZMA_RUN);
      if (code == LZMA_MEM_ERROR) throw std::bad_alloc();
      has_ended_ = code == LZMA_STREAM_END;
      if (code != LZMA_OK && !has_ended_) return {ErrorCode::format, "damaged xz data"};
      consume({output_.data(), output_.size() - stream_.avail_out});
      is_full = stream_.avail_out == 0;
    }
    return {};
  }

  Status finish(const Consumer& /*consume*/) override {
    return has_ended_ ? Status() : Status(ErrorCode::truncated, "truncated: its xz data ends early");
  }

 private:
  bool has_ended_ = false;
  std::vector<char> output_ = std::vector<char>(std::size_t{64} * 1024);
  lzma_stream stream_{};
};

}  // namespace

Result<std::unique_ptr<Stream>> xz_decoder() { return std::unique_ptr<Stream>(std::make_unique<Xz>()); }

}  // namespace PERFHIST_NAMESPACE::codec
