// Sort keys for memory accesses. Each shows a label that the perf.data reader adds in mem mode.
#pragma once
#include "perfhist/detail/view/keys/label.hpp"

namespace PERFHIST_NAMESPACE::detail::keys {

enum MemoryLabel : std::size_t {
  kWeight,
  kInstructionLatency,
  kPipelineCycles,
  kLevel,
  kSnoop,
  kTlb,
  kLocked,
  kBlocked,
  kDataSymbol,
  kDataObject,
  kCacheLine,
  kPhysicalAddress,
  kPageSize,
  kCodeSymbol,
  kNrMemoryLabels
};

inline constexpr std::array<std::string_view, kNrMemoryLabels> kMemoryLabels = {
    "local_weight", "local_ins_lat", "local_p_stage_cyc", "mem",          "snoop",
    "tlb",          "locked",        "blocked",           "symbol_daddr", "dso_daddr",
    "dcacheline",   "phys_daddr",    "data_page_size",    "symbol_iaddr"};

template <MemoryLabel label>
constexpr KeyDefinition of_access(std::string_view header, std::string_view name = kMemoryLabels[label],
                                  KeyType type = KeyType::text) {
  return {
      .key = {.name = name, .header = header, .type = type, .needs = dimension::labels, .is_of_access = true},
      .order = KeyOrder::descending_number,
      .of_row = [](const RowKeyInput& row) { return label_value(row, kMemoryLabels[label]); }};
}

inline constexpr KeyDefinition local_weight = of_access<kWeight>("Local Weight");
inline constexpr KeyDefinition weight = of_access<kWeight>("Weight", "weight", KeyType::per_sample);
inline constexpr KeyDefinition local_ins_lat = of_access<kInstructionLatency>("Local INSTR Latency");
inline constexpr KeyDefinition ins_lat =
    of_access<kInstructionLatency>("INSTR Latency", "ins_lat", KeyType::per_sample);
inline constexpr KeyDefinition local_p_stage_cyc = of_access<kPipelineCycles>("Local Pipeline Stage Cycle");
inline constexpr KeyDefinition p_stage_cyc =
    of_access<kPipelineCycles>("Pipeline Stage Cycle", "p_stage_cyc", KeyType::per_sample);
inline constexpr KeyDefinition mem = of_access<kLevel>("Memory access");
inline constexpr KeyDefinition snoop = of_access<kSnoop>("Snoop");
inline constexpr KeyDefinition tlb = of_access<kTlb>("TLB access");
inline constexpr KeyDefinition locked = of_access<kLocked>("Locked");
inline constexpr KeyDefinition blocked = of_access<kBlocked>("Blocked");
inline constexpr KeyDefinition symbol_daddr = of_access<kDataSymbol>("Data Symbol");
inline constexpr KeyDefinition dso_daddr = of_access<kDataObject>("Data Object");
inline constexpr KeyDefinition dcacheline = of_access<kCacheLine>("Data Cacheline");
inline constexpr KeyDefinition phys_daddr = of_access<kPhysicalAddress>("Data Physical Address");
inline constexpr KeyDefinition data_page_size = of_access<kPageSize>("Data Page Size");
inline constexpr KeyDefinition symbol_iaddr = of_access<kCodeSymbol>("Code Symbol");

}  // namespace PERFHIST_NAMESPACE::detail::keys
