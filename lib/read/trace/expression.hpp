// The C expressions that a tracepoint passes to printf. libtraceevent would evaluate them too, but it reads
// a sample without checking bounds, and prints its complaints.
#pragma once
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "read/trace/event_format.hpp"

namespace PERFHIST_NAMESPACE::read::trace {

/// Empty if it depends on something that only the kernel knows, or that is not evaluated here.
using Value = std::variant<std::monostate, std::uint64_t, std::string>;

struct Expression {
  Value evaluate(Cursor raw) const;

  std::string operation = {};  ///< An operator or a function. Empty for a constant or a field.
  Value constant = {};
  std::optional<Field> field = {};
  std::vector<Expression> operands = {};
  std::uint32_t depth = 0;
};

/// The format string and the arguments. It stops before one that it cannot parse.
std::vector<Expression> parse_print_arguments(const EventFormat& format);

}  // namespace PERFHIST_NAMESPACE::read::trace
