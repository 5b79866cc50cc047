#include "objects/elf/xz_image.hpp"

#include "codec/codec.hpp"

namespace PERFHIST_NAMESPACE::objects {

Result<ElfFile> open_xz_image(const std::string& name, std::string_view packed) {
  constexpr std::size_t kLargestImage = std::size_t{256} << 20;
  constexpr std::size_t kStep = 1024;  // So that the limit is not passed by much.
  auto decoder = codec::xz_decoder();
  std::vector<char> image;
  const auto append = [&](std::string_view bytes) { image.insert(image.end(), bytes.begin(), bytes.end()); };
  Status status = decoder.status();
  for (std::size_t at = 0; at < packed.size() && status.ok(); at += kStep) {
    status = (*decoder)->feed(packed.substr(at, kStep), append);
    if (image.size() > kLargestImage) status = {ErrorCode::limit, "it unpacks to over 256 MiB"};
  }
  if (status.ok()) status = (*decoder)->finish(append);
  if (!status.ok()) return Status(status.code(), name + ": " + status.message());
  return ElfFile::from_image(name, std::move(image));
}

Result<ElfFile> open_xz_file(const std::string& path) {
  const Result<std::string> packed = read_whole_file(path);
  if (!packed.ok()) return packed.status();
  return open_xz_image(path, *packed);
}

}  // namespace PERFHIST_NAMESPACE::objects
