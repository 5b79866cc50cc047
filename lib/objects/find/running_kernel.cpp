#include "objects/find/running_kernel.hpp"

#include <link.h>
#include <sys/auxv.h>
#include <sys/utsname.h>

#include "objects/base/build_id.hpp"
#include "objects/find/running_module.hpp"

namespace PERFHIST_NAMESPACE::objects {

bool has_running_release(const Dso& dso) {
  utsname system = {};
  return dso.system.release.empty() || (::uname(&system) == 0 && dso.system.release == system.release);
}

bool is_running_kernel(const Dso& kernel) {
  if (is_recorded(kernel.build_id)) {
    const std::string running = build_id_in("/sys/kernel/notes");
    if (!running.empty()) return build_id_matches(kernel.build_id, running);
    if (kernel.system.release.empty()) return false;
  }
  return has_running_release(kernel);
}

bool is_running_module(const Dso& module) {
  const bool is_placed = !module.system.release.empty() || module.identity.origin == detail::Provenance::live;
  if (!is_recorded(module.build_id)) return is_placed && has_running_release(module);
  return build_id_matches(module.build_id, running_module_build_id(module.name));
}

std::vector<char> own_vdso_image() {
  // NOLINTNEXTLINE(performance-no-int-to-ptr): the auxiliary vector holds addresses as integers.
  const auto* header = reinterpret_cast<const ElfW(Ehdr)*>(::getauxval(AT_SYSINFO_EHDR));
  if (header == nullptr) return {};
  // The section headers end the image.
  const auto* image = reinterpret_cast<const char*>(header);
  return {image, image + header->e_shoff + std::size_t{header->e_shnum} * header->e_shentsize};
}

}  // namespace PERFHIST_NAMESPACE::objects
