#pragma once
#include <cstdint>
#include <deque>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "objects/dwarf/units.hpp"
#include "objects/elf/live_code.hpp"
#include "objects/elf/range_index.hpp"

namespace PERFHIST_NAMESPACE::objects::dwarf {

/// The files and lines of one unit. Each sequence of rows is kept apart, so that one of dropped or folded
/// code never mixes with another.
class LineTable {
 public:
  struct Row {
    std::uint64_t address;
    std::uint32_t line;
    std::uint32_t file : 22, column : 10;  ///< A column that does not fit is 0.
  };
  /// Rows of contiguous code, by address. There is at least one.
  using Sequence = std::span<const Row>;

  /// Reads only the list of files.
  explicit LineTable(const Unit& unit);
  LineTable(const LineTable&) = delete;
  LineTable& operator=(const LineTable&) = delete;

  /// Empty for an unknown file. It lasts as long as the table.
  std::string_view path_of(std::uint64_t index);
  /// For each file, whether it has this path. One file may be listed twice.
  std::vector<bool> files_at(std::string_view path);
  /// The 16 bytes, or none.
  std::string_view md5_of(std::uint64_t file) const { return files_[file].md5; }

  /// The first call reads the rows. `code` may be null, and then none counts as dropped.
  const RangeIndex<Sequence>& sequences(const LiveCode* code);
  /// Of all those sequences.
  std::span<const Row> rows() const { return rows_; }

 private:
  struct File {
    std::string_view name = {}, md5 = {};
    std::uint64_t folder = 0;
    std::string path = {};  // Empty until it is needed.
  };

  void read_old_lists(Bytes& header, const Unit& unit);
  /// Takes the rest of a file's entry before DWARF 5.
  void add_old_file(std::string_view name, Bytes& fields);
  std::deque<File> take_list(Bytes& header, const Unit& unit) const;
  /// Passes over the operands of an opcode that does not matter to us.
  void skip_operands(Bytes& program, std::uint8_t opcode) const;
  void run_program(const LiveCode* code);

  Encoding encoding_;
  std::uint8_t instruction_size_ = 1, line_range_ = 0, opcode_base_ = 0;
  std::int8_t line_base_ = 0;
  std::string_view nr_operands_;  // By opcode, from 1.
  Bytes program_{{}, false};
  std::deque<File> folders_, files_;
  std::size_t nr_listed_files_ = 0;  // The program may define more, as that of `perf inject` does.
  bool has_run_ = false;
  std::vector<Row> rows_;
  RangeIndex<Sequence> sequences_;
};

}  // namespace PERFHIST_NAMESPACE::objects::dwarf
