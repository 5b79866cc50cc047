#pragma once
#include <cstdint>
#include <vector>

#include "objects/elf/elf_file.hpp"
#include "objects/elf/range_index.hpp"

namespace PERFHIST_NAMESPACE::objects {

/// Tells the code that is in a file from what the linker dropped. The debug information of dropped code
/// stays, with a tombstone for its address: 0, 1, -1 or -2. From there it reaches over code that is live.
class LiveCode {
 public:
  explicit LiveCode(const ElfFile& file);

  bool has(Range range) const;
  bool starts_at_zero() const { return !function_ends_.empty(); }

 private:
  std::vector<Range> sections_;  // Sorted, and apart.
  /// Where functions end, if one really starts at 0. Nothing else tells it from a dropped one.
  std::vector<std::uint64_t> function_ends_;
};

}  // namespace PERFHIST_NAMESPACE::objects
