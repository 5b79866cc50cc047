#include "read/perf/unwinder.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

#include "read/base/cursor.hpp"

namespace PERFHIST_NAMESPACE::read::perf {

/// The `Source` of a walk.
struct Unwinder::Process {
  std::optional<std::uint64_t> load(std::uint64_t address) const {
    std::uint64_t value = 0;
    if (stack.bytes.size() < sizeof value || address - stack_start > stack.bytes.size() - sizeof value)
      return std::nullopt;
    const char* const place = stack.bytes.data() + (address - stack_start);
    if (Hole* hole = stack.hole;
        hole != nullptr && place + sizeof value > hole->first && hole->first < hole->last) [[unlikely]]
      hole->fill_until(place + sizeof value);
    std::memcpy(&value, place, sizeof value);
    return value;
  }

  const UnwindRule* rule_at(std::uint64_t address, bool /*is_interrupted*/) {
    return owner.rule_at(maps, address);
  }
  bool is_code(std::uint64_t address) const { return maps.find(address) != nullptr; }
  bool is_vdso(std::uint64_t address) const {
    const Map* map = maps.find(address);
    return map != nullptr && map->dso->kind == DsoKind::vdso;
  }

  Outcome dead_end(std::uint64_t address) {
    const Map* map = maps.find(address);
    const bool is_binary =
        map != nullptr && (map->dso->kind == DsoKind::file || map->dso->kind == DsoKind::vdso);
    const std::lock_guard lock(owner.mutex_);
    return is_binary && !owner.objects_.object_of(map->dso).is_known() ? Outcome::no_file : Outcome::no_rule;
  }

  bool is_full() const { return chain.size() >= full_size; }
  void append(std::uint64_t address) { chain.push_back(address); }

  Unwinder& owner;
  const Maps& maps;
  const StackCopy stack;
  const std::uint64_t stack_start;
  std::vector<std::uint64_t>& chain;
  const std::size_t full_size;
};

unwind::State Unwinder::start(const StackCopy& stack, const Maps& maps) {
  if (const std::uint64_t now = objects_.nr_releases(); std::exchange(nr_releases_, now) != now) {
    std::ranges::fill(slots_, Slot{});
    numbers_.clear();
  }
  unwind::State state;
  Cursor values(stack.registers, false);
  for (std::size_t bit = 0; bit < layout_.of_perf_bit.size(); ++bit) {
    if ((stack.register_mask >> bit & 1) == 0) continue;
    const std::uint64_t value = values.u64();
    if (layout_.of_perf_bit[bit] >= 0)
      state.registers[static_cast<std::size_t>(layout_.of_perf_bit[bit])] = value;
  }
  if (layout_.signs_return_addresses) {
    // No recording says how wide addresses are, but the vdso and the loader lie near the top.
    const std::uint64_t highest = (maps.end() - 1) | state.registers[layout_.stack_pointer];
    state.address_mask = UINT64_MAX >> (64 - std::max<std::uint64_t>(std::bit_width(highest), 36));
  }
  return state;
}

std::optional<std::uint64_t> Unwinder::find_linked_caller(const StackCopy& stack, const Maps& maps,
                                                          std::uint64_t address) {
  const unwind::State state = start(stack, maps);
  const UnwindRule* rule = rule_at(maps, address);
  const std::uint64_t caller = state.registers[layout_.return_address] & state.address_mask;
  if (rule == nullptr || rule->is_outermost || rule->find(layout_.return_address) != nullptr)
    return std::nullopt;
  return caller != 0 ? std::optional(caller) : std::nullopt;
}

[[gnu::flatten]] Unwinder::Outcome Unwinder::unwind(const StackCopy& stack, const Maps& maps,
                                                    std::vector<std::uint64_t>& chain, std::size_t most) {
  unwind::State state = start(stack, maps);
  Process process{*this, maps, stack, state.registers[layout_.stack_pointer], chain, chain.size() + most};
  unwind::Walker walker(process, layout_, state);
  for (;;) {
    if (const std::optional<Outcome> end = walker.next()) return *end;
  }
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
[[gnu::noinline]] const UnwindRule* Unwinder::rule_in(const SharedDso& dso, std::uint64_t offset) {
  Slot& slot = slot_of(dso.hash(), offset);
  if (const std::uint64_t number = number_of(dso); slot.place != offset || slot.space != number) {
    const std::lock_guard lock(mutex_);
    slot = {offset, number, objects_.object_of(dso).find_rule(offset)};
  }
  return slot.rule;
}

}  // namespace PERFHIST_NAMESPACE::read::perf
