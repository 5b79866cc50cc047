#pragma once
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "perfhist/namespace.hpp"

namespace PERFHIST_NAMESPACE::write {

/// Ranks the bytes of a function's name by how much a reader needs them. The name must outlive it.
class NameShape {
 public:
  explicit NameShape(std::string_view name);

  /// With as many of its qualifiers as fit. Each part that is left out becomes an ellipsis.
  std::string fitted(std::size_t width) const;
  /// From now on, the word at this offset is never left out.
  void keep_word_at(std::size_t offset);
  /// The name without what is in brackets, and without the brackets.
  std::string plain() const;

 private:
  /// Below these, a rank counts the qualifiers from the function's own name, which has 0.
  enum Rank : std::uint8_t { kMostQualifiers = 8, kFolder, kInBrackets, kNoise };

  void pair_brackets();
  void mark(std::size_t start, std::size_t end, std::uint8_t rank);
  void rank_parts();
  void rank_rust_type(std::size_t start, std::size_t end);
  void fold(std::size_t opening);
  void rank_folders();
  std::string with_ranks_up_to(std::uint8_t most) const;

  std::string_view name_;
  std::vector<std::uint32_t> closings_;  // For each byte that opens a bracket; otherwise 0.
  std::vector<std::uint8_t> ranks_;
};

}  // namespace PERFHIST_NAMESPACE::write
