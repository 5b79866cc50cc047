// In a minimal build this stands for `codec/`, and refuses DWARF.
#include "codec/codec.hpp"
#include "objects/dwarf/support.hpp"

namespace PERFHIST_NAMESPACE {
namespace {

Status lacks(const char* what) {
  return {ErrorCode::unsupported, std::string("this is a minimal build of perfhist, with no ") + what};
}

class Unchanged final : public codec::Stream {
 public:
  Status feed(std::string_view input, const Consumer& consume) override {
    consume(input);
    return {};
  }
  Status finish(const Consumer& /*consume*/) override { return {}; }
};

}  // namespace

Result<std::unique_ptr<codec::Stream>> codec::gzip_decoder() { return lacks("gzip"); }
Result<std::unique_ptr<codec::Stream>> codec::xz_decoder() { return lacks("xz"); }
Result<std::unique_ptr<codec::Stream>> codec::zstd_decoder() { return lacks("zstd"); }
std::unique_ptr<codec::Stream> codec::gzip_encoder() { return std::make_unique<Unchanged>(); }

Status objects::dwarf::check_support() { return lacks("DWARF for source lines or inlined frames"); }

}  // namespace PERFHIST_NAMESPACE
