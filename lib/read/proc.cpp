#include "perfhist/proc.hpp"

#include <absl/strings/str_cat.h>

#include <fstream>
#include <map>

#include "objects/find/process.hpp"
#include "read/base/core.hpp"
#include "read/base/input.hpp"
#include "read/base/read_error.hpp"
#include "syntax/text.hpp"

namespace PERFHIST_NAMESPACE::proc {
namespace {

/// Where the running kernel's `_text` is, or 0 if that is hidden.
std::uint64_t kernel_text_address() {
  // It is among the first symbols that have code, and the kernel is slow to list all.
  constexpr int kMostCodeSymbols = 4096;
  std::ifstream kallsyms("/proc/kallsyms");
  std::string line;
  for (int nr_seen = 0; nr_seen < kMostCodeSymbols && std::getline(kallsyms, line);) {  // ADDRESS TYPE NAME
    std::string_view rest = line;
    const std::string_view address = text::take_word(rest), type = text::take_word(rest);
    if (rest == "_text") return text::to_address(address).value_or(0);
    if (type == "t" || type == "T") ++nr_seen;
  }
  return 0;
}

}  // namespace

std::vector<std::int32_t> processes() { return objects::ids_in("/proc"); }

std::vector<std::int32_t> threads_of(std::int32_t pid) {
  return objects::ids_in(objects::proc_folder(pid) + "/task");
}

std::vector<std::int32_t> children_of(std::int32_t pid) {
  const std::int32_t parent = objects::real_pid(pid);
  std::vector<std::int32_t> children = processes();
  std::erase_if(children, [&](std::int32_t child) {
    return objects::status_number(objects::proc_folder(child), "PPid") != parent;
  });
  return children;
}

std::string comm_of(std::int32_t pid, std::int32_t tid) {
  std::string comm = objects::proc_text(absl::StrCat(objects::proc_folder(pid), "/task/", tid, "/comm"));
  if (comm.ends_with('\n')) comm.pop_back();
  return comm;
}

Status for_each_mapping(std::int32_t pid, const MappingVisitor& visit) {
  const std::string folder = objects::Process(pid).folder();
  const std::string path = (folder.empty() ? objects::proc_folder(pid) : folder) + "/maps";
  std::string lines;
  try {
    read::Input input(path);
    for (std::string_view piece; !(piece = input.next_piece()).empty();) lines += piece;
  } catch (const read::ReadError& error) {
    return read::located(path, error).status;
  }
  for (std::string_view rest = lines; !rest.empty();) {
    std::optional<Mapping> mapping = objects::parse_code_mapping(text::take_line(rest));
    if (!mapping) continue;
    mapping->pid = pid;
    visit(*mapping);
  }
  return {};
}

void for_each_kernel_mapping(const MappingVisitor& visit) {
  Mapping kernel = read::kWholeKernel;
  kernel.path = "[kernel.kallsyms]_text";
  kernel.file_offset = kernel_text_address();
  visit(kernel);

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
    visit({.start = start, .end = module.first, .path = module.second, .mode = Mode::kernel});
}

}  // namespace PERFHIST_NAMESPACE::proc
