#pragma once
#include <map>
#include <string>

#include "perfhist/status.hpp"
#include "symbols/symbol_table.hpp"

namespace perfhist::symbols {

/// The kernel's own symbols, without its modules', from a file in the format of /proc/kallsyms.
/// Fails at a malformed line, and if there are no symbols or their addresses are hidden.
Result<SymbolTable> read_kallsyms(const std::string& path);

/// The functions of each module, by a name such as `[snd_hda]`. They count from the page that its code starts
/// on, so they hold wherever it was loaded.
Result<std::map<std::string, SymbolTable>> read_module_kallsyms(const std::string& path);

}  // namespace perfhist::symbols
