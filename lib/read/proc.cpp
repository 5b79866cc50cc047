#include "perfhist/proc.hpp"

#include <absl/strings/str_cat.h>

#include <algorithm>
#include <iterator>

#include "objects/base/regular_file.hpp"
#include "objects/find/process.hpp"
#include "objects/find/running_module.hpp"
#include "read/base/core.hpp"
#include "read/bpf_programs.hpp"
#include "read/maps_text.hpp"
#include "syntax/text.hpp"

namespace PERFHIST_NAMESPACE::proc {
namespace {

/// Where the running kernel's `_text` is, or 0 if that is hidden.
std::uint64_t kernel_text_address() {
  // It is among the first symbols that have code, and the kernel is slow to list all.
  constexpr int kMostCodeSymbols = 4096;
  std::uint64_t found = 0;
  int nr_seen = 0;
  objects::for_each_line_of("/proc/kallsyms", [&](std::string_view rest) {  // ADDRESS TYPE NAME
    const std::string_view address = text::take_word(rest), type = text::take_word(rest);
    if (rest == "_text") found = text::to_address(address).value_or(0);
    if (type == "t" || type == "T") ++nr_seen;
    return rest != "_text" && nr_seen < kMostCodeSymbols;
  });
  return found;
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
  const Result<std::string> lines = read::maps_text(objects::Process(pid), pid);
  if (!lines.ok()) return lines.status();
  for (std::string_view rest = *lines; !rest.empty();) {
    std::optional<Mapping> mapping = objects::parse_code_mapping(text::take_line(rest));
    if (!mapping) continue;
    mapping->pid = pid;
    visit(*mapping);
  }
  return {};
}

Mapping kernel_mapping() {
  Mapping kernel = read::kWholeKernel;
  kernel.path = "[kernel.kallsyms]_text";
  kernel.file_offset = kernel_text_address();
  return kernel;
}

KernelWatcher::Changes KernelWatcher::poll() {
  std::vector<KernelCode> code = objects::loaded_modules();
  decltype(build_ids_) build_ids;
  for (KernelCode& module : code) {
    const std::string load = objects::load_of_module(module.name);
    const auto known = build_ids_.find(load);
    // A module that is still loading may not have its id yet.
    const bool is_known = known != build_ids_.end() && !known->second.empty();
    build_ids[load] = module.build_id =
        is_known ? known->second : objects::running_module_build_id(module.name);
  }
  decltype(programs_) programs;
  for (const std::uint32_t id :
       read::may_list_bpf_programs() ? read::bpf_program_ids() : std::vector<std::uint32_t>()) {
    const auto known = programs_.find(id);
    const std::vector<KernelCode>& functions = programs[id] =
        known != programs_.end() ? known->second : read::bpf_functions(id);
    code.insert(code.end(), functions.begin(), functions.end());
  }
  std::ranges::sort(code);
  // A module's size counts its data too, which lies elsewhere.
  for (std::size_t next = 1; next < code.size(); ++next)
    code[next - 1].end = std::min(code[next - 1].end, code[next].start);

  Changes changes;
  std::ranges::set_difference(code_, code, std::back_inserter(changes.unloaded));
  std::ranges::set_difference(code, code_, std::back_inserter(changes.loaded));
  code_ = std::move(code);
  build_ids_ = std::move(build_ids);
  programs_ = std::move(programs);
  return changes;
}

}  // namespace PERFHIST_NAMESPACE::proc
