#pragma once
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "objects/base/regular_file.hpp"

namespace PERFHIST_NAMESPACE::annotate {

/// The lines of a source file.
class SourceText {
 public:
  /// Fails for a file that is not text, or not of a sane size.
  static Result<SourceText> read(const objects::RegularFile& file);

  std::string_view all() const { return text_; }
  std::uint32_t nr_lines() const { return static_cast<std::uint32_t>(line_starts_.size()); }
  /// Without the blanks at its end. Lines count from 1, and one that is not there is empty.
  std::string_view line(std::uint32_t number) const;

 private:
  std::string text_;
  std::vector<std::uint32_t> line_starts_;
};

}  // namespace PERFHIST_NAMESPACE::annotate
