// Stands in for libFuzzer: runs a target on each file of a folder, whole, cut short, and with single bytes
// changed.
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <vector>

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size);

int main(int argc, char** argv) {
  if (argc != 2) return 2;
  int nr_files = 0;
  for (const auto& entry : std::filesystem::directory_iterator(argv[1])) {
    std::ifstream file(entry.path(), std::ios::binary);
    std::vector<std::uint8_t> bytes(std::istreambuf_iterator<char>(file), {});
    LLVMFuzzerTestOneInput(bytes.data(), bytes.size());
    for (std::size_t at = 0; at < bytes.size(); at += 1 + bytes.size() / 100) {
      LLVMFuzzerTestOneInput(bytes.data(), at);
      bytes[at] ^= 0xff;
      LLVMFuzzerTestOneInput(bytes.data(), bytes.size());
      bytes[at] ^= 0xff;
    }
    ++nr_files;
  }
  return nr_files > 0 ? 0 : 1;
}
