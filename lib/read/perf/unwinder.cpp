#include "read/perf/unwinder.hpp"

#include <bit>
#include <cstring>

namespace PERFHIST_NAMESPACE::read::perf {
namespace {

/// The DW_OP_* that compilers and the C library use in call frame information.
enum Opcode : std::uint8_t {
  kDeref = 0x06,
  kConst1u = 0x08,
  kConsts = 0x11,
  kDrop = 0x13,
  kAnd = 0x1a,
  kMinus = 0x1c,
  kMul = 0x1e,
  kPlus = 0x22,
  kPlusUconst = 0x23,
  kShl = 0x24,
  kGe = 0x2a,
  kLit0 = 0x30,
  kLit31 = 0x4f,
  kBreg0 = 0x70,
  kRegx = 0x90,
  kBregx = 0x92,
  kCallFrameCfa = 0x9c,
  kStackValue = 0x9f
};

std::optional<std::uint64_t> combine(std::uint8_t code, std::uint64_t a, std::uint64_t b) {
  switch (code) {
    case kDrop: return a;
    case kAnd: return a & b;
    case kMinus: return a - b;
    case kMul: return a * b;
    case kPlus: return a + b;
    case kShl: return a << b % 64;
    case kGe: return static_cast<std::int64_t>(a) >= static_cast<std::int64_t>(b);
    default: return std::nullopt;
  }
}

}  // namespace

void Unwinder::start(const Attr& attr, const SampleFields& fields, const Maps& maps) {
  if (const std::uint64_t now = objects_.nr_releases(); std::exchange(nr_releases_, now) != now) {
    std::ranges::fill(slots_, Slot{});
    numbers_.clear();
  }
  registers_ = {};
  Cursor values(fields.user_registers, false);
  for (std::size_t bit = 0; bit < layout_.of_perf_bit.size(); ++bit) {
    if ((attr.sample_regs_user >> bit & 1) == 0) continue;
    const std::uint64_t value = values.u64();
    if (layout_.of_perf_bit[bit] >= 0) registers_[static_cast<std::size_t>(layout_.of_perf_bit[bit])] = value;
  }
  stack_ = fields.user_stack;
  hole_ = fields.hole;
  stack_start_ = registers_[layout_.stack_pointer];
  if (!layout_.signs_return_addresses) return;
  // No recording says how wide addresses are, but the vdso and the loader lie near the top.
  const auto width = std::max<std::uint64_t>(std::bit_width((maps.end() - 1) | stack_start_), 36);
  address_mask_ = UINT64_MAX >> (64 - width);
}

std::optional<std::uint64_t> Unwinder::find_linked_caller(const Attr& attr, const SampleFields& fields,
                                                          const Maps& maps, std::uint64_t address) {
  start(attr, fields, maps);
  const UnwindRule* rule = rule_at(maps, address);
  const std::uint64_t caller = registers_[layout_.return_address] & address_mask_;
  const auto is_link = [&](const UnwindRule::Saved& saved) { return saved.number == layout_.return_address; };
  if (rule == nullptr || rule->is_outermost || std::ranges::any_of(rule->saved, is_link)) return std::nullopt;
  return caller != 0 ? std::optional(caller) : std::nullopt;
}

Unwinder::Outcome Unwinder::dead_end(const Maps& maps, std::uint64_t address) {
  const Map* map = maps.find(address);
  const bool is_binary =
      map != nullptr && (map->dso->kind == DsoKind::file || map->dso->kind == DsoKind::vdso);
  const std::lock_guard lock(mutex_);
  return is_binary && !objects_.object_of(map->dso).is_known() ? Outcome::no_file : Outcome::no_rule;
}

Unwinder::Outcome Unwinder::unwind(const Attr& attr, const SampleFields& fields, const Maps& maps,
                                   std::vector<std::uint64_t>& chain) {
  constexpr std::size_t kMostFrames = 8192;  // A recorded stack is under 64 KiB.
  start(attr, fields, maps);
  std::uint64_t address = registers_[layout_.program_counter];
  for (std::size_t depth = 0; depth < kMostFrames; ++depth) {
    const UnwindRule* rule = rule_at(maps, address);
    if (rule == nullptr && depth > 0 && maps.find(address) == nullptr) return dead_end(maps, chain.back());
    chain.push_back(address);
    if (rule != nullptr && rule->is_outermost) return Outcome::whole;
    if (!step(rule != nullptr ? *rule : frame_pointer_rule_))
      return rule != nullptr ? Outcome::stack_too_short : dead_end(maps, address);
    if (registers_[layout_.program_counter] == 0) return Outcome::whole;
    address = registers_[layout_.program_counter] - (rule != nullptr && rule->is_signal ? 0 : 1);
  }
  return Outcome::no_rule;
}

const UnwindRule* Unwinder::rule_at(const Maps& maps, std::uint64_t address) {
  Slot& slot = slot_of(maps.version(), address);
  if (slot.place != address || slot.space != maps.version()) {
    const Map* map = maps.find(address);
    slot = {address, maps.version(), map != nullptr ? rule_in(map->dso, address - map->bias) : nullptr};
  }
  return slot.rule;
}

std::uint64_t Unwinder::number_of(const SharedDso& dso) {
  for (auto [known, end] = numbers_.equal_range(dso.hash()); known != end; ++known) {
    if (known->second.first == *dso) return known->second.second;
  }
  // An empty slot has 0.
  return numbers_.emplace(dso.hash(), std::pair(*dso, numbers_.size() + 1))->second.second;
}

// Processes that run the same code have other maps, but need no lock for the rules that any has met.
const UnwindRule* Unwinder::rule_in(const SharedDso& dso, std::uint64_t offset) {
  Slot& slot = slot_of(dso.hash(), offset);
  if (const std::uint64_t number = number_of(dso); slot.place != offset || slot.space != number) {
    std::unique_lock lock(mutex_);
    slot = {offset, number, objects_.object_of(dso).find_rule(offset, lock)};
  }
  return slot.rule;
}

bool Unwinder::step(const UnwindRule& rule) {
  const auto frame = rule.frame_expression.empty() ? registers_[rule.frame_register] + rule.frame_offset
                                                   : evaluate(rule.frame_expression, 0);
  // The stack grows down, so a frame that does not lie further up would be a loop.
  if (!frame || *frame < registers_[layout_.stack_pointer]) return false;
  // Expressions read this frame's registers, so the caller's are set only at the end.
  std::array<std::uint64_t, arch::kMostRegisters> values;
  for (const UnwindRule::Saved& saved : rule.saved) {
    std::optional<std::uint64_t> value =
        saved.expression.empty() ? *frame + saved.offset : evaluate(saved.expression, *frame);
    const bool is_place = saved.expression.empty() || (saved.expression.back().code != kStackValue &&
                                                       saved.expression.back().code != kRegx);
    if (value && is_place) value = load(*value);
    if (!value && saved.number == layout_.return_address) return false;
    // A register that was already popped has its place below the stack pointer. It keeps its present value.
    values[saved.number] = value.value_or(registers_[saved.number]);
  }
  const std::uint64_t old_stack = registers_[layout_.stack_pointer],
                      old_address = registers_[layout_.program_counter];
  for (const UnwindRule::Saved& saved : rule.saved) registers_[saved.number] = values[saved.number];
  registers_[layout_.stack_pointer] = *frame;
  registers_[layout_.program_counter] = registers_[layout_.return_address] & address_mask_;
  return *frame != old_stack || registers_[layout_.program_counter] != old_address;
}

std::optional<std::uint64_t> Unwinder::load(std::uint64_t address) const {
  std::uint64_t value = 0;
  if (stack_.size() < sizeof value || address - stack_start_ > stack_.size() - sizeof value)
    return std::nullopt;
  const char* const place = stack_.data() + (address - stack_start_);
  if (hole_ != nullptr && place + sizeof value > hole_->first && hole_->first < hole_->last) [[unlikely]]
    hole_->fill_until(place + sizeof value);
  std::memcpy(&value, place, sizeof value);
  return value;
}

std::optional<std::uint64_t> Unwinder::evaluate(const UnwindRule::Expression& expression,
                                                std::uint64_t frame) const {
  std::array<std::uint64_t, 16> values{};
  std::size_t size = 0;
  for (const auto& [code, first, second] : expression) {
    std::optional<std::uint64_t> result;
    if (code == kCallFrameCfa) {
      result = frame;
    } else if (code >= kConst1u && code <= kConsts) {
      result = first;
    } else if (code >= kLit0 && code <= kLit31) {
      result = code - kLit0;
    } else if (code >= kBreg0 && code < kBreg0 + layout_.count) {
      result = registers_[code - kBreg0] + first;
    } else if ((code == kRegx || code == kBregx) && first < layout_.count) {
      result = registers_[first] + (code == kBregx ? second : 0);
    } else if (size > 0 && (code == kDeref || code == kPlusUconst || code == kStackValue)) {
      const std::uint64_t top = values[--size];
      result = code == kDeref ? load(top) : code == kPlusUconst ? top + first : top;
    } else if (size > 1) {
      size -= 2;
      result = combine(code, values[size], values[size + 1]);
    }
    if (!result || size == values.size()) return std::nullopt;
    values[size++] = *result;
  }
  return size > 0 ? std::optional(values[size - 1]) : std::nullopt;
}

}  // namespace PERFHIST_NAMESPACE::read::perf
