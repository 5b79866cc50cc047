#pragma once
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "objects/base/bytes.hpp"
#include "perfhist/symbolizer.hpp"

namespace PERFHIST_NAMESPACE::objects {

/// The table that Go's runtime makes its own tracebacks from, so that stripping keeps it. It is read as Go
/// 1.18 and later write it, by virtual address. Damaged parts count as absent. Texts last as long as the
/// table.
class GoTable {
 public:
  struct Frame {
    std::uint64_t size;  ///< How far the function has moved the stack pointer.
    bool is_outermost;
    bool writes_stack_pointer;  ///< It also moves the stack pointer in ways that `size` does not show.
    bool has_prologue;          ///< It starts by setting up a frame, with its own frame pointer.
    std::string_view function;
  };

  /// Whether `bytes` start with the header of such a table.
  static bool starts(std::string_view bytes);
  static std::optional<GoTable> parse(std::string bytes);

  /// Where the names lie in the table.
  std::uint64_t names_offset() const { return names_; }
  /// What functions' addresses count from. The header's may be 0, for the loader to fill in.
  void set_text_start(std::uint64_t address) { text_start_ = address; }
  bool has_text_start() const { return text_start_ != 0; }

  /// The trees of inlined calls lie outside the table. This is the offset of the last among them, if any.
  std::optional<std::uint64_t> last_tree_offset() const;
  /// Takes `trees` only if the table's functions fit them.
  bool set_trees(std::string trees);

  std::optional<Symbol> find_symbol(std::uint64_t address) const;
  std::optional<SourceLine> find_line(std::uint64_t address) const;
  /// Of the function at `address`, or 0.
  std::uint32_t find_start_line(std::uint64_t address) const;
  /// Innermost first.
  std::vector<InlinedCall> find_inlines(std::uint64_t address) const;
  std::optional<Frame> find_frame(std::uint64_t address) const;

  std::size_t bytes() const { return bytes_.capacity() + trees_.capacity(); }

 private:
  struct Function {
    std::uint64_t start, end;
    Bytes record;
    std::uint32_t field(std::size_t offset) const { return record.at(offset).u32(); }
  };
  struct Call {
    std::string_view function;
    std::uint32_t place;       // An offset in the outer function that has the call's line.
    std::uint32_t start_line;  // 0 before Go 1.20.
  };

  Bytes at(std::uint64_t offset) const { return Bytes(bytes_, is_big_endian_).at(offset); }
  std::string_view text_at(std::uint64_t table, std::uint32_t offset) const;
  Function function(std::uint64_t index) const;
  std::optional<Function> function_at(std::uint64_t address) const;
  std::optional<std::uint32_t> value_at(const Function& function, std::uint32_t table,
                                        std::uint64_t address) const;
  std::uint64_t size_of(const Function& function) const;
  bool has_prologue(const Function& function) const;
  std::optional<SourceLine> line_at(const Function& function, std::uint64_t address) const;
  std::optional<std::uint32_t> tree_of(const Function& function) const;
  std::optional<Call> call_at(std::uint32_t tree, std::uint32_t index) const;
  std::size_t record_size() const { return is_1_18_ ? 40 : 44; }

  std::string bytes_, trees_;
  bool is_big_endian_ = false, is_1_18_ = false;
  std::uint64_t quantum_ = 1, nr_functions_ = 0, text_start_ = 0;
  std::uint64_t names_ = 0, units_ = 0, files_ = 0, values_ = 0, functions_ = 0;  // Offsets in `bytes_`.
};

}  // namespace PERFHIST_NAMESPACE::objects
