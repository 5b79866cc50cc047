// In a minimal build that has libelf this stands for `objects/dwarf/`.
#include "objects/dwarf/dwarf.hpp"

namespace PERFHIST_NAMESPACE::objects::dwarf {

// NOLINTBEGIN(performance-unnecessary-value-param): the full build keeps the file.
std::unique_ptr<DebugInfo> read_debug_info(ElfFile /*file*/, Result<std::optional<ElfFile>> /*supplement*/) {
  return nullptr;
}
// NOLINTEND(performance-unnecessary-value-param)

}  // namespace PERFHIST_NAMESPACE::objects::dwarf
