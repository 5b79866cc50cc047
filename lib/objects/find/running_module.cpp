#include "objects/find/running_module.hpp"

#include <sys/stat.h>

#include <algorithm>
#include <array>

#include "objects/base/build_id.hpp"
#include "objects/base/regular_file.hpp"
#include "syntax/text.hpp"

namespace PERFHIST_NAMESPACE::objects {
namespace {

/// Empty if `name` cannot be a module's.
std::string folder_of_module(const std::string& name) {
  if (name.size() < 3 || name.find('/') != std::string::npos) return {};
  return "/sys/module/" + name.substr(1, name.size() - 2);
}

}  // namespace

std::string build_id_in(const std::string& path) {
  const auto file = RegularFile::open(path);
  if (!file.ok()) return {};
  std::array<char, 4096> notes;
  const auto size = file->read(0, notes);
  return size.ok() ? build_id_in_notes({notes.data(), *size}, 4) : std::string();
}

std::vector<proc::KernelCode> loaded_modules() {
  std::vector<proc::KernelCode> modules;
  for_each_line_of("/proc/modules", [&](std::string_view rest) {  // NAME SIZE USES USERS STATE START
    const std::string name = "[" + std::string(text::take_word(rest)) + "]";
    const std::uint64_t size = text::to_number<std::uint64_t>(text::take_word(rest)).value_or(0);
    for (int field = 0; field < 3; ++field) text::take_word(rest);
    if (const std::uint64_t start = text::to_address(text::take_word(rest)).value_or(0); start != 0)
      modules.push_back({start, start + size, name});
    return true;
  });
  std::ranges::sort(modules);
  return modules;
}

std::string running_module_build_id(const std::string& name) {
  const std::string folder = folder_of_module(name);
  return folder.empty() ? "" : build_id_in(folder + "/notes/.note.gnu.build-id");
}

std::string load_of_module(const std::string& name) {
  struct stat folder{};  // sysfs gives each new folder a new inode.
  return name + (::stat(folder_of_module(name).c_str(), &folder) == 0 ? std::to_string(folder.st_ino) : "");
}

}  // namespace PERFHIST_NAMESPACE::objects
