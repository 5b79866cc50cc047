#include "live/proc.hpp"

#include <dirent.h>
#include <fmt/core.h>

#include <cstdlib>
#include <fstream>
#include <memory>
#include <sstream>

namespace cli::live {
namespace {

std::vector<int> numbers_in(const std::string& path) {
  std::vector<int> numbers;
  const std::unique_ptr<DIR, int (*)(DIR*)> folder(opendir(path.c_str()), closedir);
  while (const dirent* entry = folder ? readdir(folder.get()) : nullptr) {
    if (const int number = std::atoi(entry->d_name); number > 0) numbers.push_back(number);
  }
  return numbers;
}

/// The file's contents, without the final newline.
std::string text_of(const std::string& path) {
  std::string text;
  std::ifstream file(path);
  std::getline(file, text, '\0');
  if (text.ends_with('\n')) text.pop_back();
  return text;
}

std::uint64_t kernel_text_address() {
  std::ifstream kallsyms("/proc/kallsyms");
  for (std::string line; std::getline(kallsyms, line);) {
    if (line.ends_with(" _text")) return std::strtoull(line.c_str(), nullptr, 16);
  }
  return 0;
}

void synthesize_maps(RecordStream& stream, int pid, const std::string& maps) {
  std::istringstream lines(maps);
  for (std::string line; std::getline(lines, line);) {
    std::istringstream fields(line);
    CodeMapping mapping{.pid = pid};
    std::string permissions, device, inode;
    char dash = 0;
    fields >> std::hex >> mapping.start >> dash >> mapping.end >> permissions >> mapping.offset >> device >>
        inode;
    if (!fields || permissions.find('x') == std::string::npos) continue;
    if (!std::getline(fields >> std::ws, mapping.path)) mapping.path = "//anon";
    stream.add_mapping(mapping, PERF_RECORD_MISC_USER);
  }
}

}  // namespace

std::vector<int> all_processes() { return numbers_in("/proc"); }

std::vector<int> threads_of(int pid) { return numbers_in(fmt::format("/proc/{}/task", pid)); }

std::vector<int> children_of(int pid) {
  const std::string parent_line = fmt::format("\nPPid:\t{}\n", pid);
  std::vector<int> children = all_processes();
  std::erase_if(children, [&](int child) {
    return text_of(fmt::format("/proc/{}/status", child)).find(parent_line) == std::string::npos;
  });
  return children;
}

std::string kernel_setting(const std::string& name) { return text_of("/proc/sys/kernel/" + name); }

void synthesize_kernel(RecordStream& stream) {
  const std::uint64_t text = kernel_text_address();
  stream.add_mapping({-1, text, UINT64_MAX, text, "[kernel.kallsyms]_text"}, PERF_RECORD_MISC_KERNEL);

  std::ifstream modules("/proc/modules");
  for (std::string line; std::getline(modules, line);) {
    std::istringstream fields(line);
    std::string name, uses, users, state;
    std::uint64_t size = 0, start = 0;
    if (fields >> name >> size >> uses >> users >> state >> std::hex >> start && start != 0) {
      stream.add_mapping({-1, start, start + size, 0, "[" + name + "]"}, PERF_RECORD_MISC_KERNEL);
    }
  }
}

void synthesize_process(RecordStream& stream, int pid) {
  std::string maps;
  for (const int tid : threads_of(pid)) {
    const std::string task = fmt::format("/proc/{}/task/{}/", pid, tid);
    if (const std::string comm = text_of(task + "comm"); !comm.empty()) stream.add_comm(pid, tid, comm);
    // A main thread that has exited shows no mappings, though the others run on.
    if (maps.empty()) maps = text_of(task + "maps");
  }
  synthesize_maps(stream, pid, maps);
}

}  // namespace cli::live
