// What /proc and /sys say of the modules of the running kernel. A `name` is one such as `[snd_hda]`.
#pragma once
#include <string>
#include <vector>

#include "perfhist/proc.hpp"

namespace PERFHIST_NAMESPACE::objects {

/// The build id in a file of ELF notes, in hex, or empty.
std::string build_id_in(const std::string& path);

/// By address, and without build ids. Those whose address is hidden are left out.
std::vector<proc::KernelCode> loaded_modules();

/// Empty if it has none, or is not loaded.
std::string running_module_build_id(const std::string& name);

/// A text that differs between modules, and each time that a module is loaded.
std::string load_of_module(const std::string& name);

}  // namespace PERFHIST_NAMESPACE::objects
