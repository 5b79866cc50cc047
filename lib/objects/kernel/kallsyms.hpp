#pragma once
#include <map>
#include <string>

#include "objects/base/symbol_table.hpp"
#include "perfhist/status.hpp"

namespace PERFHIST_NAMESPACE::objects {

/// The kernel's own symbols, without its modules', from a file in the format of /proc/kallsyms.
/// Fails at a malformed line, and if there are no symbols or their addresses are hidden.
Result<SymbolTable> read_kallsyms(const std::string& path);

/// The functions of each module, by a name such as `[snd_hda]`. Their addresses count from the first page of
/// the module's code, so they hold wherever the module was loaded.
Result<std::map<std::string, SymbolTable>> read_module_kallsyms(const std::string& path);

}  // namespace PERFHIST_NAMESPACE::objects
