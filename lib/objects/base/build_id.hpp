#pragma once
// Build ids as lower-case hex. A recording holds at most 20 bytes of one, and may pad it with zeros.
#include <string>
#include <string_view>
#include <vector>

#include "perfhist/namespace.hpp"

namespace PERFHIST_NAMESPACE::objects {

/// The id among ELF notes whose headers are in this machine's byte order, or empty.
std::string build_id_in_notes(std::string_view notes, std::size_t alignment);

/// False for an id that is empty or only padding.
bool is_recorded(std::string_view build_id);

bool build_id_matches(std::string_view recorded, std::string_view actual);

/// `ROOT/.build-id/XX/REST` for each id that `recorded` may stand for. None if `root` is empty.
std::vector<std::string> build_id_paths(const std::string& root, const std::string& recorded);

}  // namespace PERFHIST_NAMESPACE::objects
