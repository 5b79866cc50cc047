#include "objects/base/build_id.hpp"

#include <elf.h>

#include <cstdint>
#include <cstring>

#include "perfhist/detail/base/hex.hpp"

namespace PERFHIST_NAMESPACE::objects {
namespace {

constexpr std::string_view hex_digits = "0123456789abcdef";
constexpr std::size_t recorded_digits = 40;

}  // namespace

std::string build_id_in_notes(std::string_view notes, std::size_t alignment) {
  constexpr std::string_view owner(ELF_NOTE_GNU, sizeof ELF_NOTE_GNU);
  const auto align = [&](std::uint64_t size) { return (size + alignment - 1) / alignment * alignment; };
  Elf32_Nhdr header;  // The same in both classes.
  for (std::uint64_t at = 0; at + sizeof header <= notes.size();) {
    std::memcpy(&header, notes.data() + at, sizeof header);
    const std::uint64_t name = at + sizeof header;
    const std::uint64_t value = align(name + header.n_namesz);
    if (value + header.n_descsz > notes.size()) break;
    if (header.n_type == NT_GNU_BUILD_ID && notes.substr(name, header.n_namesz) == owner) {
      return detail::to_hex(notes.substr(value, header.n_descsz));
    }
    at = align(value + header.n_descsz);
  }
  return {};
}

bool is_recorded(std::string_view build_id) { return build_id.find_first_not_of('0') != build_id.npos; }

bool build_id_matches(std::string_view recorded, std::string_view actual) {
  if (recorded.size() != recorded_digits) return recorded == actual;
  actual = actual.substr(0, recorded_digits);
  return recorded.starts_with(actual) && !is_recorded(recorded.substr(actual.size()));
}

std::vector<std::string> build_id_paths(const std::string& root, const std::string& recorded) {
  std::vector<std::string> paths;
  if (root.empty() || recorded.size() <= 2 || recorded.find_first_not_of(hex_digits) != recorded.npos) {
    return paths;
  }
  // Linkers also make ids of 16 bytes (md5, uuid) and of 8 (lld's default).
  for (const std::size_t digits : {recorded.size(), std::size_t{32}, std::size_t{16}}) {
    if (!paths.empty() && digits >= recorded.size()) continue;
    if (!build_id_matches(recorded, recorded.substr(0, digits))) continue;
    paths.push_back(root + "/.build-id/" + recorded.substr(0, 2) + "/" + recorded.substr(2, digits - 2));
  }
  return paths;
}

}  // namespace PERFHIST_NAMESPACE::objects
