#include "read/events/memory_access.hpp"

#include "read/base/core.hpp"

namespace PERFHIST_NAMESPACE::read::perf {
namespace {

/// The names of the set bits, with "or" between. A null name is passed over.
std::string alternatives(std::uint64_t bits, std::initializer_list<const char*> names) {
  std::string text;
  for (const char* name : names) {
    if ((bits & 1) != 0 && name != nullptr) text.append(text.empty() ? "" : " or ").append(name);
    bits >>= 1;
  }
  return text;
}

std::string or_unavailable(const std::string& text) { return text.empty() ? "N/A" : text; }

/// Cache levels and TLB accesses both use bit 1 for a hit and bit 2 for a miss.
std::string outcome(std::uint64_t bits) { return (bits & 2) != 0 ? " hit" : (bits & 4) != 0 ? " miss" : ""; }

/// Newer kernels give a level as a number, and older ones as bits.
std::string level_of(std::uint64_t source) {
  constexpr std::array<const char*, 16> kNumbered = {
      "",    "L1",        "L2",      "L3",  "L4",   "L2 MHB", "Memory-side Cache", "", "Uncached", "CXL",
      "I/O", "Any cache", "LFB/MAB", "RAM", "PMEM", ""};
  const std::uint64_t bits = source >> PERF_MEM_LVL_SHIFT;
  std::string level = kNumbered[source >> PERF_MEM_LVLNUM_SHIFT & 15];
  if (!level.empty() && (source >> PERF_MEM_REMOTE_SHIFT & 1) != 0) level.insert(0, "Remote ");
  if (level.empty()) {
    level = alternatives(
        bits >> 3, {"L1", "LFB/MAB", "L2", "L3", "Local RAM", "Remote RAM (1 hop)", "Remote RAM (2 hops)",
                    "Remote Cache (1 hop)", "Remote Cache (2 hops)", "I/O", "Uncached"});
  }
  return level.empty() ? "N/A" : level + outcome(bits);
}

std::string padded_address(std::uint64_t address) {
  const std::string digits = hex_digits(address);
  return (address != 0 ? "0x" : "") + std::string(16 - digits.size(), '0') + digits;
}

struct Place {
  const Map* map;
  const char* mark;
  std::uint64_t offset;
};

Place place_of(const Sample& sample, std::uint64_t address) {
  const Map* user = sample.internal.maps->find(address);
  const Map* map = user != nullptr ? user : sample.internal.kernel_maps->find(address);
  const bool is_kernel = user == nullptr && (map != nullptr || sample.context.mode == Mode::kernel);
  return {map, is_kernel ? "[k] " : "[.] ", address - (map != nullptr ? map->bias : 0)};
}

std::string text_of(const Place& place, Symbolizer* symbolizer) {
  const auto symbol = place.map != nullptr && symbolizer != nullptr
                          ? symbolizer->find_symbol(*place.map->dso, place.offset)
                          : std::nullopt;
  return place.mark + (symbol ? std::string(symbol->name) + "+0x" + hex_digits(place.offset - symbol->start)
                              : padded_address(place.offset));
}

std::string size_text(std::uint64_t bytes) {
  std::string_view units = "BKMG";
  for (; bytes >= 1024 && units.size() > 1; bytes /= 1024) units.remove_prefix(1);
  return bytes == 0 ? "N/A" : std::to_string(bytes) + units.front();
}

}  // namespace

std::span<const Label> MemoryAccess::describe(const SampleFields& fields, const Sample& sample,
                                              Symbolizer* symbolizer) {
  using enum MemoryLabel;
  constexpr std::uint64_t kCacheLineSize = 64;
  const std::uint64_t source = fields.data_source, walk = source >> PERF_MEM_TLB_SHIFT;
  set(kWeight, static_cast<std::int64_t>(fields.weight));
  set(kInstructionLatency, fields.instruction_latency);
  set(kPipelineCycles, fields.pipeline_cycles);
  set(kLevel, level_of(source));
  set(kSnoop, or_unavailable(alternatives(
                  (source >> PERF_MEM_SNOOP_SHIFT & 31) | (source >> PERF_MEM_SNOOPX_SHIFT & 3) << 5,
                  {nullptr, "None", "Hit", "Miss", "HitM", "Fwd", "Peer"})));
  set(kTlb, or_unavailable(alternatives(walk >> 3, {"L1", "L2", "Walker", "Fault"})) + outcome(walk));
  const std::uint64_t lock = source >> PERF_MEM_LOCK_SHIFT;
  set(kLocked, (lock & PERF_MEM_LOCK_NA) != 0 ? "N/A" : (lock & PERF_MEM_LOCK_LOCKED) != 0 ? "Yes" : "No");
  set(kBlocked, or_unavailable(alternatives(source >> PERF_MEM_BLK_SHIFT, {nullptr, "Data", "Addr"})));

  Place data = place_of(sample, fields.data_address);
  set(kDataSymbol, text_of(data, symbolizer));
  set(kDataObject, data.map != nullptr ? data.map->dso->name : "[unknown]");
  set(kPhysicalAddress, data.mark + padded_address(fields.physical_address));
  data.offset -= data.offset % kCacheLineSize;
  set(kCacheLine, text_of(data, symbolizer));
  set(kPageSize, size_text(fields.data_page_size));
  set(kCodeSymbol, text_of(place_of(sample, fields.ip), symbolizer));
  return labels_;
}

void MemoryAccess::set(MemoryLabel label, std::string text) {
  labels_[label] = {kMemoryLabels[label], texts_[label] = std::move(text)};
}

void MemoryAccess::set(MemoryLabel label, std::int64_t number) {
  labels_[label] = {kMemoryLabels[label], std::nullopt, number};
}

}  // namespace PERFHIST_NAMESPACE::read::perf
