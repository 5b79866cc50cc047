#pragma once
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "perfhist/symbolizer.hpp"

namespace PERFHIST_NAMESPACE::objects {

/// The functions of a `/tmp/perf-PID.map`. It has no times, so where it lists several at one address, any of
/// them may have been sampled.
class JitMap {
 public:
  struct Found {
    Symbol symbol;  ///< If ambiguous, it is named `[ambiguous] FIRST or SECOND`, and spans what they share.
    bool is_ambiguous = false;
  };

  /// Takes the file's text from `offset()` on. A running JIT may be in the middle of a line, so a last line
  /// with no end is taken now and again with the next text, and bad lines are only left out. Among lines that
  /// were written `before_samples`, the later wins.
  void append(std::string_view text, bool before_samples = false);

  /// For a file that was written anew. The functions that it had stay, as earlier samples may be in them.
  void rewind();

  std::uint64_t offset() const { return offset_; }
  /// 0 if there is none.
  std::size_t first_bad_line() const { return first_bad_line_; }
  std::size_t bytes() const { return bytes_; }

  /// The name is kept in `buffer`.
  std::optional<Found> find(std::uint64_t address, std::string& buffer) const;

 private:
  /// Functions are ordered by the width of their size first. So those of one width that cover an address all
  /// start shortly before it.
  struct Function {
    unsigned width = 0;
    std::uint64_t start = 0, size = 0;
    std::string name = {};
    auto operator<=>(const Function&) const = default;
  };
  static constexpr std::uint64_t kAmidSamples = UINT64_MAX;

  /// False for a bad line. `function` stays empty if the line has none.
  static bool parse(std::string_view line, std::optional<Function>& function);

  std::map<Function, std::uint64_t> functions_;  // Each with its line's number, or `kAmidSamples`.
  std::optional<Function> unfinished_;
  std::uint64_t widths_ = 0;  // Bit n is set if a function has the width n + 1.
  std::uint64_t offset_ = 0;
  std::size_t nr_lines_ = 0, first_bad_line_ = 0, bytes_ = 0;
};

}  // namespace PERFHIST_NAMESPACE::objects
