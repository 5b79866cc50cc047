// In a minimal build this stands for `codec/` and `objects/dwarf/`.
#include "codec/codec.hpp"
#include "objects/dwarf/dwarf.hpp"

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

Status objects::dwarf::check_support() {
  return lacks("DWARF for source lines, inlined frames or unwinding");
}
// NOLINTBEGIN(performance-unnecessary-value-param): the full build keeps the file.
std::unique_ptr<objects::dwarf::DebugInfo> objects::dwarf::read_debug_info(objects::ElfFile /*file*/) {
  return nullptr;
}
std::unique_ptr<objects::dwarf::CallFrames> objects::dwarf::read_call_frames(objects::ElfFile /*file*/) {
  return nullptr;
}
// NOLINTEND(performance-unnecessary-value-param)

}  // namespace PERFHIST_NAMESPACE
