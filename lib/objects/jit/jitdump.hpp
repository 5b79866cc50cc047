#pragma once
#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "objects/base/bytes.hpp"
#include "objects/base/regular_file.hpp"
#include "perfhist/detail/store/code_log.hpp"
#include "perfhist/detail/store/unwind_rule.hpp"
#include "perfhist/symbolizer.hpp"

namespace PERFHIST_NAMESPACE::objects {

/// The index of a jitdump. A place is the offset of its code in the file, so a function keeps its own places
/// when another takes its addresses. Names are kept, while lines, unwind rules and code stay in the file.
class Jitdump {
 public:
  /// Fails unless the file has a whole header.
  static Result<Jitdump> open(const RegularFile& file);

  /// Takes the records that are whole by now. After a failure, the earlier ones stay.
  Status read_more(const RegularFile& file);

  /// It tells apart the files of two runs.
  std::uint64_t created_at() const { return created_at_; }
  bool counts_ticks() const { return counts_ticks_; }
  std::int32_t pid() const { return pid_; }
  unsigned machine() const { return machine_; }
  const std::deque<detail::CodeLoad>& loads() const { return loads_; }

  /// The name ends in a NUL.
  std::optional<Symbol> find_symbol(std::uint64_t offset) const;
  /// Where the function at `offset` ends.
  std::uint64_t end_of(std::uint64_t offset) const;
  /// The text lasts until the next call.
  std::optional<SourceLine> find_line(const RegularFile& file, std::uint64_t offset);
  std::optional<detail::UnwindRule> find_rule(const RegularFile& file, std::uint64_t offset) const;

  std::size_t bytes() const { return bytes_; }

 private:
  struct Function {
    std::uint64_t offset, size;
    std::uint64_t address;  // As it was loaded, which is what its lines go by.
    std::uint64_t lines;    // The offset of their record, or 0.
    std::uint64_t rules;    // Likewise.
    std::string name;
  };
  struct Line {
    std::uint64_t offset;  // In the function.
    std::size_t rank;      // Of several for one place, the last counts.
    SourceLine source;
  };

  Status take_record(std::uint32_t type, std::uint64_t time, std::uint32_t size, Bytes fields);
  Status take_load(std::uint64_t time, std::uint32_t size, Bytes fields);
  void take_move(std::uint64_t time, Bytes fields);
  /// Takes a record's pid, and gives `CodeLoad::child`.
  std::int32_t take_child(Bytes& fields) const;
  const Function* function_at(std::uint64_t offset) const;
  /// The fields of the record at `offset`, in `buffer`. Empty if it has more than `most` bytes.
  Bytes read_record(const RegularFile& file, std::uint64_t offset, std::uint64_t most,
                    std::string& buffer) const;
  void read_lines(const RegularFile& file, const Function& function);

  bool is_big_endian_ = false, counts_ticks_ = false;
  unsigned machine_ = 0;
  std::int32_t pid_ = 0;
  std::uint64_t created_at_ = 0;
  std::uint64_t offset_ = 0;  // Of the next record.
  std::size_t bytes_ = 0;
  std::deque<Function> functions_;  // By offset.
  std::deque<detail::CodeLoad> loads_;
  std::unordered_map<std::uint64_t, std::uint64_t> offset_by_index_;
  std::uint64_t next_lines_ = 0, next_lines_address_ = 0, next_rules_ = 0;  // They belong to the next load.
  // V8 and LLVM add 64 to the address of each line, to make up for a fault of older perfs.
  bool seems_shifted_ = false, has_unshifted_lines_ = false;
  const Function* lines_of_ = nullptr;  // Whose lines the next two hold.
  std::string line_record_;
  std::vector<Line> lines_;
};

}  // namespace PERFHIST_NAMESPACE::objects
