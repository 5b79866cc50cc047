#pragma once
#include <algorithm>
#include <cstdint>
#include <optional>

#include "read/base/core.hpp"

namespace PERFHIST_NAMESPACE::read {

/// Tells where a program has moved its own code to anonymous memory at the same addresses, as is done for
/// huge pages. The program is the first file that a process maps. Libraries are left out: no record says that
/// one was unloaded, and a JIT may have its addresses by now.
class ProgramText {
 public:
  /// Give it each of a process's executable mappings, in order. If the result is true, the mapping holds
  /// the program's code, and its start and offset have been set to those of that code.
  bool take(Mapping& mapping) {
    if (!mapping.executable) return false;
    if (is_anonymous_memory(mapping.path)) return take_anonymous(mapping);
    if (text_ || !mapping.path.starts_with('/') || is_jitdump(mapping.path)) return false;
    // If the move came before the recording, only what was left of the file is listed.
    if (const std::uint64_t size = anonymous_.end - anonymous_.start;
        anonymous_.end == mapping.start && size <= mapping.file_offset) {
      mapping.start -= size;
      mapping.file_offset -= size;
    }
    text_ = {mapping.start, mapping.end, mapping.file_offset};
    return true;
  }

 private:
  struct Range {
    std::uint64_t start = 0, end = 0, file_offset = 0;
  };

  bool take_anonymous(Mapping& mapping) {
    anonymous_ = {mapping.start, mapping.end};
    if (!text_ || mapping.start < text_->start || mapping.start > text_->end || mapping.path == "[heap]")
      return false;
    mapping.file_offset = text_->file_offset + (mapping.start - text_->start);
    text_->end = std::max(text_->end, mapping.end);
    return true;
  }

  std::optional<Range> text_;
  Range anonymous_;  // The latest.
};

}  // namespace PERFHIST_NAMESPACE::read
