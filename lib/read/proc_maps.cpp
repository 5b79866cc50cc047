// The mappings of a running process and kernel.
#include <sys/utsname.h>

#include <fstream>
#include <map>

#include "objects/find/process.hpp"
#include "perfhist/read.hpp"
#include "read/base/core.hpp"
#include "read/base/input.hpp"
#include "read/base/program_text.hpp"
#include "read/base/read_error.hpp"
#include "syntax/text.hpp"

namespace PERFHIST_NAMESPACE {
namespace read {
namespace {

/// Where the running kernel's `_text` is, or 0 if that is hidden. It is among the first symbols that have
/// code.
std::uint64_t kernel_text_address() {
  std::ifstream kallsyms("/proc/kallsyms");
  std::string line;
  for (int nr_lines = 0; nr_lines < 4096 && std::getline(kallsyms, line); ++nr_lines) {
    if (line.ends_with(" _text")) return text::to_address(line.substr(0, line.find(' '))).value_or(0);
  }
  return 0;
}

void add_running_kernel(ReaderPort port) {
  utsname system{};
  if (port.has_kernel_map() || uname(&system) != 0) return;
  const auto add = [&](const Mapping& mapping) {
    Dso dso = dso_of(mapping);
    dso.kernel_release = system.release;
    port.add_map(mapping, std::move(dso));
  };
  Mapping kernel = kWholeKernel;
  kernel.path = "[kernel.kallsyms]_text";
  kernel.file_offset = kernel_text_address();
  add(kernel);

  std::map<std::uint64_t, std::pair<std::uint64_t, std::string>> by_start;
  std::ifstream modules("/proc/modules");
  for (std::string line; std::getline(modules, line);) {  // NAME SIZE USES USERS STATE START
    std::string_view rest = line;
    const std::string name = "[" + std::string(text::take_word(rest)) + "]";
    const std::uint64_t size = text::to_number<std::uint64_t>(text::take_word(rest)).value_or(0);
    for (int field = 0; field < 3; ++field) text::take_word(rest);
    if (const std::uint64_t start = text::to_address(text::take_word(rest)).value_or(0); start != 0)
      by_start[start] = {start + size, name};
  }
  // A size counts the module's data too, so it may reach over the next module, which must come later.
  for (const auto& [start, module] : by_start)
    add({.start = start, .end = module.first, .path = module.second, .mode = Mode::kernel});
}

}  // namespace
}  // namespace read

Status read_mappings(Evlist& evlist, std::int32_t pid) {
  const std::string folder = objects::Process(pid).folder();
  const std::string path = (folder.empty() ? "/proc/" + std::to_string(pid) : folder) + "/maps";
  std::string lines;
  try {
    read::Input input(path);
    for (std::string_view piece; !(piece = input.next_piece()).empty();) lines += piece;
  } catch (const read::ReadError& error) {
    return read::located(path, error).status;
  }
  read::ProgramText program_text;
  std::optional<Mapping> program;
  for (std::string_view rest = lines; !rest.empty();) {
    std::optional<Mapping> mapping = objects::parse_code_mapping(text::take_line(rest));
    if (!mapping) continue;
    mapping->pid = pid;
    if (program_text.take(*mapping)) {
      if (program) program->end = mapping->end;
      mapping = program = program.value_or(*mapping);
    }
    PERFHIST_TRY(evlist.add_mapping(*mapping));
  }
  read::add_running_kernel(read::ReaderPort(evlist));
  return {};
}

}  // namespace PERFHIST_NAMESPACE
