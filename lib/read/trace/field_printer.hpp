#pragma once
#include <functional>
#include <string>
#include <vector>

#include "read/trace/expression.hpp"

namespace PERFHIST_NAMESPACE::read::trace {

/// Shows a field as its event prints it after `NAME=`, which is how perf shows it: a state as `S`, flags by
/// their names. A field that is not printed so, or not in a way that is known here, shows its own value.
class FieldPrinter {
 public:
  /// Returns `name` or `name+0x10` for an address of the kernel, or nothing if it has no symbol.
  using NameCode = std::function<std::string(std::uint64_t address, bool with_offset)>;

  /// `arguments` are those of the field's event.
  FieldPrinter(Field field, const std::vector<Expression>& arguments);

  const Field& field() const { return field_; }
  std::string text(Cursor raw, const NameCode& name_code) const;

 private:
  /// Literal text, and then a conversion such as `08lx`, which is empty at the end.
  struct Piece {
    std::string literal, conversion;
    std::vector<Expression> arguments;  // One for each star, and then the value.
  };

  Field field_;
  std::vector<Piece> pieces_;
};

}  // namespace PERFHIST_NAMESPACE::read::trace
