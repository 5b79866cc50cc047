#pragma once
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "objects/elf/elf_file.hpp"
#include "objects/elf/range_index.hpp"
#include "unwind/frame_entries.hpp"

namespace PERFHIST_NAMESPACE::objects {

/// The `.eh_frame` and `.debug_frame` of one file, by virtual address, and rules for a PLT that has none.
class CallFrames {
 public:
  /// Reads what it needs, and closes the file.
  explicit CallFrames(ElfFile file);
  CallFrames(const CallFrames&) = delete;
  CallFrames& operator=(const CallFrames&) = delete;

  std::size_t bytes() const {
    return index_table_.size() + eh_frames_.table.size() + debug_frames_.table.size();
  }
  std::optional<detail::UnwindRule> find_rule(std::uint64_t address);

 private:
  struct Frames {
    unwind::Section section;
    unwind::Table table = {};
    RangeIndex<std::uint64_t> entries = {};  ///< Empty if the file has an index of its own.
  };

  unwind::Table table_of(std::string_view bytes, std::uint64_t address) const {
    return {bytes, address, file_.is_big_endian(), file_.word_size()};
  }
  unwind::Table load(std::uint64_t address, std::uint64_t most, std::vector<char>& bytes);
  void list_entries(Frames& frames) const;
  std::optional<unwind::FrameEntry> find_entry(std::uint64_t address);

  ElfFile file_;
  std::vector<char> index_bytes_, frame_bytes_;
  unwind::Table index_table_;
  unwind::FrameIndex index_{index_table_, 0};
  Frames eh_frames_{unwind::Section::eh_frame}, debug_frames_{unwind::Section::debug_frame};
  std::vector<std::pair<std::uint64_t, std::string_view>> plts_;  // Each one's address and code.
};

inline bool has_debug_frames(const ElfFile& file) {
  return file.section_named(".debug_frame") != nullptr || file.section_named(".zdebug_frame") != nullptr;
}

}  // namespace PERFHIST_NAMESPACE::objects
