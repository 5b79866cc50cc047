#pragma once
#include <cstdint>
#include <string>

#include "objects/find/process.hpp"
#include "read/base/input.hpp"
#include "read/base/read_error.hpp"

namespace PERFHIST_NAMESPACE::read {

/// The whole of /proc/PID/maps, or why it cannot be read.
inline Result<std::string> maps_text(const objects::Process& process, std::int32_t pid) {
  const std::string path =
      (process.folder().empty() ? objects::proc_folder(pid) : process.folder()) + "/maps";
  std::string lines;
  try {
    Input input(path);
    for (std::string_view piece; !(piece = input.next_piece()).empty();) lines += piece;
  } catch (const ReadError& error) {
    return located(path, error).status;
  }
  return lines;
}

}  // namespace PERFHIST_NAMESPACE::read
