#pragma once
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "perfhist/dso.hpp"
#include "perfhist/status.hpp"

namespace PERFHIST_NAMESPACE {

namespace detail {
class ObjectSource;
}

struct Symbol {
  std::string_view name = {};  ///< Valid until the symbolizer's next call.
  std::uint64_t start = 0;     ///< An offset in the same object.
  std::uint64_t size = 0;      ///< 0 if unknown.
};

struct SourceLine {
  std::string_view file = {};  ///< Valid until the symbolizer's next call.
  std::uint32_t line = 0;
};

/// A function that was inlined at some place. Its texts are valid until the symbolizer's next call.
struct InlinedCall {
  std::string_view function = {};
  SourceLine call_site = {};    ///< In the function that it was inlined into.
  SourceLine declaration = {};  ///< If known, it tells apart functions of one name.
};

/// Names places in objects. An evlist asks once for each distinct frame, and only when a snapshot shows it.
/// For a return address it asks about the byte before, which lies in the call; see `Sample::has_call_sites`.
/// Calls come from the thread that creates the snapshot. A `Dso` lasts for one call, and calls for the
/// same object tend to come together.
class Symbolizer {
 public:
  virtual ~Symbolizer() = default;

  /// The symbol that covers `offset`, if any.
  virtual std::optional<Symbol> find_symbol(const Dso& dso, std::uint64_t offset) = 0;

  /// The source line of the code at `offset`, if known.
  virtual std::optional<SourceLine> find_line(const Dso& /*dso*/, std::uint64_t /*offset*/) {
    return std::nullopt;
  }

  /// The functions that were inlined at `offset`, innermost first.
  virtual std::vector<InlinedCall> find_inlines(const Dso& /*dso*/, std::uint64_t /*offset*/) { return {}; }

  /// Whether the evlist should also ask about addresses that no mapping covers. Their object is `[unknown]`.
  virtual bool names_unmapped() const { return false; }

  /// Fails if this symbolizer cannot give lines. A snapshot that needs lines or inlined frames then fails
  /// too.
  virtual Status check_lines() const { return {}; }

  /// The warnings since the last call, a sentence each, such as that a binary is stale.
  virtual std::vector<std::string> take_warnings() { return {}; }

  /// Not for hosts.
  virtual detail::ObjectSource* internal() { return nullptr; }
};

}  // namespace PERFHIST_NAMESPACE
