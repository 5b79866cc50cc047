#pragma once
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "perfhist/symbolizer.hpp"

namespace PERFHIST_NAMESPACE::objects {

/// The functions of a `/tmp/perf-PID.map`. Where lines overlap, the later wins.
class JitMap {
 public:
  /// Takes the file's text from `offset()` on. A running JIT may be in the middle of a line, so a last line
  /// with no end is taken now and again with the next text, and bad lines are only left out.
  void append(std::string_view text);

  std::uint64_t offset() const { return offset_; }
  /// 0 if there is none.
  std::size_t first_bad_line() const { return first_bad_line_; }
  std::size_t bytes() const { return bytes_; }

  /// The name lasts until the next `append`.
  std::optional<Symbol> find(std::uint64_t address) const;

 private:
  /// A part of a function that no later one has covered.
  struct Piece {
    std::uint64_t end, function_start, function_size;
    std::string name;
  };
  using Pieces = std::map<std::uint64_t, Piece>;

  bool take(std::string_view line);
  void add(std::uint64_t start, Piece piece);
  Pieces::iterator remove(Pieces::iterator piece);

  Pieces pieces_;  // By start.
  std::uint64_t offset_ = 0;
  std::size_t nr_lines_ = 0, first_bad_line_ = 0, bytes_ = 0;
};

}  // namespace PERFHIST_NAMESPACE::objects
