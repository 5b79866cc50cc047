#include "read/proc_maps.hpp"

#include "perfhist/read.hpp"
#include "read/base/input.hpp"
#include "read/base/read_error.hpp"
#include "syntax/text.hpp"

namespace PERFHIST_NAMESPACE {

// START-END PERMISSIONS OFFSET DEVICE INODE PATH
std::optional<Mapping> read::parse_code_mapping(std::string_view line) {
  line = text::trim(line);
  const std::string_view range = text::take_word(line), permissions = text::take_word(line);
  const auto start = text::to_address(range.substr(0, range.find('-')));
  const auto end = text::to_address(range.substr(range.find('-') + 1));
  const auto offset = text::to_address(text::take_word(line));
  for (int field = 0; field < 2; ++field) text::take_word(line);
  if (!start || !end || !offset || permissions.find('x') == permissions.npos) return std::nullopt;
  return Mapping{*start, *end, *offset, line};
}

Status read_mappings(Evlist& evlist, std::int32_t pid) {
  const std::string path = "/proc/" + (pid != 0 ? std::to_string(pid) : "self") + "/maps";
  std::string lines;
  try {
    read::Input input(path);
    for (std::string_view piece; !(piece = input.next_piece()).empty();) lines += piece;
  } catch (const read::ReadError& error) {
    return read::located(path, error).status;
  }
  for (std::string_view rest = lines; !rest.empty();) {
    std::optional<Mapping> mapping = read::parse_code_mapping(text::take_line(rest));
    if (!mapping) continue;
    mapping->pid = pid;
    PERFHIST_TRY(evlist.add_mapping(*mapping));
  }
  return {};
}

}  // namespace PERFHIST_NAMESPACE
