// The entries of `.eh_frame` and `.debug_frame`, and the index in `.eh_frame_hdr`.
#pragma once
#include <cstdint>
#include <optional>

#include "unwind/table.hpp"

namespace PERFHIST_NAMESPACE::unwind {

enum class Section : std::uint8_t { eh_frame, debug_frame };

/// A common information entry (CIE).
struct CommonEntry {
  Fields program;  ///< It makes the first row of each of its entries.
  std::uint64_t code_factor = 0;
  std::uint64_t data_factor = 0;  ///< Signed.
  std::uint64_t return_column = 0;
  std::uint8_t encoding = 0;  ///< Of its entries' addresses, as DW_EH_PE_*.
  bool has_augmentation = false;
  bool is_signal = false;
};

/// A frame description entry (FDE), for the code from `start` to `end`.
struct FrameEntry {
  std::uint64_t address;  ///< Its own.
  std::uint64_t start, end;
  Fields program;
  CommonEntry common;

  bool covers(std::uint64_t code) const { return start <= code && code < end; }
};

/// Nothing if what is at `address` is damaged or a common entry.
std::optional<FrameEntry> entry_at(Table& table, std::uint64_t address, Section section = Section::eh_frame);

/// All the entries of a section, up to the first whose length is damaged.
class FrameEntries {
 public:
  explicit FrameEntries(Table& table, Section section = Section::eh_frame)
      : rest_(table, table.start(), table.size()), section_(section) {}

  std::optional<FrameEntry> next();

 private:
  Fields rest_;
  Section section_;
};

/// The sorted table in `.eh_frame_hdr`.
struct FrameIndex {
  /// An index that is damaged or missing has a `size` of 0.
  FrameIndex(Table& table, std::uint64_t header);

  /// The address of the only entry that may cover `code`.
  std::optional<std::uint64_t> find(Table& table, std::uint64_t code) const;

  std::uint64_t address;
  std::uint64_t frames = 0;  ///< Where `.eh_frame` starts.
  std::uint64_t rows = 0, size = 0;
};

}  // namespace PERFHIST_NAMESPACE::unwind
