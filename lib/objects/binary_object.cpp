#include "objects/binary_object.hpp"

#include "objects/go/go_rule.hpp"
#include "perfhist/detail/base/hex.hpp"
#include "perfhist/detail/store/stable_name.hpp"

namespace PERFHIST_NAMESPACE::objects {
namespace {

constexpr std::uint64_t kShiftOfLines = 64;

}  // namespace

std::optional<Symbol> BinaryObject::find_symbol(std::uint64_t offset) {
  const std::lock_guard lock(symbols_->mutex);
  std::optional<Symbol> symbol = symbols_->table->find(offset);
  if (symbol) return Symbol{name_ = symbol->name, symbol->start, symbol->size};
  symbol = symbols_->table->guess(offset);
  if (symbol)
    symbol->name = name_ = dso().name + std::string(detail::kOffsetMark) + detail::hex_digits(symbol->start);
  return symbol;
}

std::optional<std::uint64_t> BinaryObject::go_address_at(std::uint64_t offset) const {
  const GoTable* go = symbols_->table->go();
  const auto address = go != nullptr ? address_at(offset) : std::nullopt;
  return address && go->find_symbol(*address) ? address : std::nullopt;
}

std::optional<SourceLine> BinaryObject::find_line(std::uint64_t offset) {
  if (const auto address = go_address_at(offset)) return symbols_->table->go()->find_line(*address);
  const std::uint64_t shift = has_shifted_lines(offset) ? kShiftOfLines : 0;
  const auto address = address_at(offset);
  return address ? line_at(*address + shift) : std::nullopt;
}

std::uint32_t BinaryObject::find_start_line(std::uint64_t offset) {
  if (const auto address = go_address_at(offset)) return symbols_->table->go()->find_start_line(*address);
  return ElfObject::find_start_line(offset);
}

std::vector<InlinedCall> BinaryObject::find_inlines(std::uint64_t offset) {
  if (const auto address = go_address_at(offset)) return symbols_->table->go()->find_inlines(*address);
  return ElfObject::find_inlines(offset);
}

// V8 and LLVM add 64 to the address of each line for older perfs, and `perf inject` now passes that on.
bool BinaryObject::has_shifted_lines(std::uint64_t offset) {
  const std::optional<Symbol> function = detail::is_injected_code(dso()) ? find_symbol(offset) : std::nullopt;
  const auto start = function ? address_at(function->start) : std::nullopt;
  if (!function || !start || line_at(*start + kShiftOfLines - 1)) return false;
  return function->name.starts_with("JS:") || line_at(*start + kShiftOfLines);
}

std::optional<Result<ElfFile>> BinaryObject::open_code() const {
  return open_binary(identity_, held_.lock().get(), roots());
}

std::optional<detail::UnwindRule> BinaryObject::read_rule(std::uint64_t address) {
  const GoTable* go = symbols_->table->go();
  const arch::Registers* registers = symbols_->table->arch().registers;
  const auto frame = go != nullptr && registers != nullptr ? go->find_frame(address) : std::nullopt;
  if (!frame) return ElfObject::read_rule(address);
  return rule_of(*frame, *registers);
}

}  // namespace PERFHIST_NAMESPACE::objects
