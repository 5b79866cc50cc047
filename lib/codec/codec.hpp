// Compression, behind one interface, so that a minimal build can do without the libraries.
#pragma once
#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "perfhist/status.hpp"

namespace PERFHIST_NAMESPACE::codec {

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
Result<std::unique_ptr<Stream>> zstd_decoder();
/// In a minimal build the encoder passes its input on unchanged.
std::unique_ptr<Stream> gzip_encoder();

}  // namespace PERFHIST_NAMESPACE::codec
