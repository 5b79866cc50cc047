#include "structs.hpp"

#include <string>

namespace PERFHIST_NAMESPACE::capi {

void check_size(const char* name, std::size_t size, std::size_t least) {
  constexpr std::size_t kMost = 4096;
  if (size >= least && size <= kMost) return;
  refuse(ErrorCode::invalid, "sz of " + std::string(name) + " is " + std::to_string(size) + ", not from " +
                                 std::to_string(least) + " to " + std::to_string(kMost) +
                                 "; set it to the struct's size");
}

void refuse_value(const char* name, std::uint32_t value) {
  refuse(ErrorCode::invalid, std::string(name) + " has an unknown value, " + std::to_string(value));
}

void copy_other_size(void* copy, std::size_t size, std::size_t least, const void* given, const char* name) {
  std::size_t given_size = 0;
  std::memcpy(&given_size, given, sizeof given_size);
  check_size(name, given_size, least);
  if (given_size < size && given_size % alignof(std::size_t) != 0)
    refuse(ErrorCode::invalid,
           "sz of " + std::string(name) + " ends inside a member; set it to the struct's size");
  const auto* bytes = static_cast<const char*>(given);
  if (given_size > size &&
      std::any_of(bytes + size, bytes + given_size, [](char byte) { return byte != 0; })) {
    refuse(ErrorCode::unsupported,
           std::string(name) + " sets fields that this version of the library does not know");
  }
  std::memcpy(copy, given, std::min(size, given_size));
}

}  // namespace PERFHIST_NAMESPACE::capi
