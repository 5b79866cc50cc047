#include <cstddef>
#include <cstdint>

namespace fuzz {
void PARSER(const char* bytes, std::size_t size);
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
  fuzz::PARSER(reinterpret_cast<const char*>(bytes), size);
  return 0;
}
