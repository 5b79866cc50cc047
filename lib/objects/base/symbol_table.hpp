#pragma once
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "perfhist/symbolizer.hpp"

namespace PERFHIST_NAMESPACE::objects {

/// In rising order of preference among aliases.
enum class Binding : std::uint8_t { weak, local, global };

/// Symbols by address, at 16 bytes each beside their names. Aliases are weighed, and a name is
/// demangled and kept, only when an address asks for it.
class SymbolTable {
 public:
  struct Entry {
    static constexpr std::uint32_t max_size = (1U << 29) - 1;

    /// `name_offset` is where a NUL-terminated name starts in the table's names.
    Entry(std::uint64_t address, std::uint64_t length, std::uint32_t name_offset, Binding bound);
    std::uint64_t end() const { return start + size; }
    void set_size(std::uint64_t length);

    std::uint64_t start;
    std::uint32_t name;
    std::uint32_t size : 29 = 0;
    std::uint32_t binding : 2;
    std::uint32_t is_preferred : 1 = 0;
  };

  /// `entries` come in the order of their source, which breaks the last tie among aliases.
  /// One of size 0 is stretched to the next.
  SymbolTable(std::string names, std::vector<Entry> entries, bool demangle);

  /// The innermost symbol that covers `address`. Its name lasts until the next call.
  std::optional<Symbol> find(std::uint64_t address);

  std::size_t bytes() const {
    return names_.capacity() + entries_.capacity() * sizeof(Entry) +
           resumptions_.capacity() * sizeof(Resumption);
  }

  /// Searches all raw names, in linear time.
  std::optional<std::uint64_t> address_of(std::string_view name) const;

  /// The name at an offset of the table's names, as it is shown. It lasts until the table moves.
  std::string_view shown_name(std::uint32_t name);

 private:
  /// A nested symbol ends at `start`. From there on, the aliases at `outer_start` are the innermost again.
  struct Resumption {
    std::uint64_t start;
    std::uint64_t outer_start;
  };

  void stretch_unsized();
  void find_resumptions();
  const Entry* covering_alias(std::uint64_t latest_start, std::uint64_t address);
  void rank(std::span<Entry> aliases);

  std::string names_;
  std::vector<Entry> entries_;
  std::vector<Resumption> resumptions_;
  bool demangle_;
  std::unordered_map<std::uint32_t, std::string> demangled_;  // By `Entry::name`.
};

}  // namespace PERFHIST_NAMESPACE::objects
