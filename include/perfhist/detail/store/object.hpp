#pragma once
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "perfhist/detail/store/unwind_rule.hpp"
#include "perfhist/symbolizer.hpp"

namespace PERFHIST_NAMESPACE::detail {

struct CodeFacts {
  std::size_t size = 0;  ///< How many bytes were copied.
  unsigned elf_machine = 0;
  std::uint64_t address = 0;  ///< As its file has it, or 0.
  bool is_linked = false;     ///< Its calls are relocated, and offsets are as far apart as addresses.
};

/// A place in a source where the compiler saw a token. Both numbers count from 1, and a column may be 0.
struct SourceMark {
  std::uint32_t line = 0, column = 0;
  std::string_view name = {};  ///< Of what is declared there, if anything.
};

/// What an object knows of a source file. Each part may be empty or 0.
struct SourceFacts {
  std::string folder = {};             ///< Where it was compiled.
  std::string md5 = {};                ///< As bytes.
  std::int64_t built_at = 0;           ///< When the binary was written, in nanoseconds since the epoch.
  std::vector<SourceMark> marks = {};  ///< Only if there is no checksum.
};

/// The contents of one binary, kernel, module or JIT, by the offsets that its `DsoKind` defines. A kind
/// overrides what it knows, and this base class is the object of which nothing is known. Texts in a result
/// last until the next call.
class Object {
 public:
  virtual ~Object() = default;

  /// Whether its file was found.
  virtual bool is_known() const { return false; }
  /// Equal for the objects of one file, which several profiles may each know in their own way.
  virtual const void* contents() const { return this; }
  /// The offset of what its file calls the virtual `address`.
  virtual std::optional<std::uint64_t> offset_of(std::uint64_t /*address*/) const { return std::nullopt; }
  virtual std::optional<Symbol> find_symbol(std::uint64_t /*offset*/) { return std::nullopt; }
  virtual std::optional<SourceLine> find_line(std::uint64_t /*offset*/) { return std::nullopt; }
  /// The line at which the function at `offset` starts, or 0.
  virtual std::uint32_t find_start_line(std::uint64_t /*offset*/) { return 0; }
  /// Whether Go has compiled the code. Its lines then cost no more than its name.
  virtual bool is_go(std::uint64_t /*offset*/) const { return false; }
  /// Innermost first.
  virtual std::vector<InlinedCall> find_inlines(std::uint64_t /*offset*/) { return {}; }
  /// Copies the code from `offset` on. Nothing if it has no code.
  virtual std::optional<CodeFacts> read_code(std::uint64_t /*offset*/, std::span<char> /*buffer*/) {
    return std::nullopt;
  }
  /// `path` is the file of a line at `offset`.
  virtual SourceFacts describe_source(std::uint64_t /*offset*/, std::string_view /*path*/) { return {}; }
  /// Asks the host for a source. Returns a descriptor that the caller closes, or -1.
  virtual int fetch_source(const std::string& /*path*/) { return -1; }
  /// Null if there is no rule. A rule lives as long as the object.
  virtual const UnwindRule* find_rule(std::uint64_t /*offset*/) { return nullptr; }
};

}  // namespace PERFHIST_NAMESPACE::detail
