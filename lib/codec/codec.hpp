// Compression, behind one interface, so that a minimal build can do without the libraries.
#pragma once
#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "perfhist/status.hpp"

namespace perfhist::codec {

/// One stream of data, transformed piece by piece.
class Stream {
 public:
  /// Gets the output as it comes. It may throw, which ends the stream's use.
  using Consumer = std::function<void(std::string_view)>;

  virtual ~Stream() = default;
  virtual Status feed(std::string_view input, const Consumer& consume) = 0;
  /// Fails if compressed input has ended early.
  virtual Status finish(const Consumer& consume) = 0;
};

Result<std::unique_ptr<Stream>> gzip_decoder();
Result<std::unique_ptr<Stream>> xz_decoder();
/// It does not need its frame to end, which perf's never does.
Result<std::unique_ptr<Stream>> zstd_decoder();
/// In a minimal build its output is its input.
std::unique_ptr<Stream> gzip_encoder();

}  // namespace perfhist::codec
