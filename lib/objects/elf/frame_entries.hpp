// The entries of an `.eh_frame` section, which may be damaged.
#pragma once
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>

#include "objects/base/bytes.hpp"

namespace PERFHIST_NAMESPACE::objects {

/// A common information entry (CIE).
struct CommonEntry {
  Bytes program;  ///< It makes the first row of each of its entries.
  std::uint64_t code_factor = 0;
  std::uint64_t data_factor = 0;  ///< Signed.
  std::uint64_t return_column = 0;
  std::uint8_t encoding = 0;  ///< Of its entries' addresses, as DW_EH_PE_*.
  bool has_augmentation = false;
  bool is_signal = false;
};

/// A frame description entry (FDE), for the code from `start` to `end`.
struct FrameEntry {
  std::uint64_t start, end;
  Bytes program;
  const CommonEntry* common;  ///< It lasts as long as the `FrameEntries`.
};

class FrameEntries {
 public:
  /// The section is loaded at `address`.
  FrameEntries(Bytes section, std::uint64_t address, std::size_t word_size)
      : rest_(section), size_(section.size()), address_(address), word_size_(word_size) {}

  /// Nothing at the end of the section, or once an entry does not fit in it.
  std::optional<FrameEntry> next();

 private:
  Bytes rest_;
  std::size_t size_;
  std::uint64_t address_;
  std::size_t word_size_;
  std::map<std::uint64_t, CommonEntry> commons_;  // By offset.
};

}  // namespace PERFHIST_NAMESPACE::objects
