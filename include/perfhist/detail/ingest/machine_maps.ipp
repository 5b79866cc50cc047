#pragma once
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <utility>

#include "perfhist/detail/base/compiled.hpp"
#include "perfhist/detail/ingest/machine_maps.hpp"

namespace PERFHIST_NAMESPACE::detail {

PERFHIST_FUNCTION void MachineMaps::add(const Mapping& mapping, const SharedDso& dso) {
  if (mapping.mode == Mode::kernel) return kernel_.insert(map_of(mapping, dso));
  Process& process = by_pid_[mapping.pid];
  process.maps.insert(map_of(mapping, dso));
  if (dso->kind == DsoKind::jit) note_jit(process, dso);
}

PERFHIST_FUNCTION void MachineMaps::add_jit_memory(std::int32_t pid, std::span<const AddressRange> ranges,
                                                   const SharedDso& jit) {
  Process& process = by_pid_[pid];
  process.maps.insert_jit_memory(ranges, jit);
  note_jit(process, jit);
}

PERFHIST_FUNCTION void MachineMaps::note_jit(Process& process, const SharedDso& jit) {
  if (process.jit) jit.learn_from(*process.jit);
  if (process.log) jit.add_hint(SharedDso::kHasJitdump);
  process.jit = jit;
}

PERFHIST_FUNCTION void MachineMaps::follow(std::int32_t pid, std::unique_ptr<CodeLog> log,
                                           SymbolTest has_symbol) {
  Process& process = by_pid_[pid];
  process.log = std::move(log);
  process.has_symbol = std::move(has_symbol);
  process.nr_loads = 0;
  process.next_update = {};
  if (process.jit) process.jit->add_hint(SharedDso::kHasJitdump);
}

PERFHIST_FUNCTION void MachineMaps::remove(std::int32_t pid) {
  by_pid_.erase(pid);
  last_ = nullptr;
}

PERFHIST_FUNCTION void MachineMaps::enter_image(std::int32_t pid, std::uint64_t image) {
  Process& process = by_pid_[pid];
  if (process.image.value_or(image) != image) process = {};
  process.image = image;
}

[[gnu::noinline]] PERFHIST_FUNCTION void MachineMaps::catch_up(Process& process) {
  if (Clock::now() < process.next_update) return;
  for (const std::size_t all = process.log->update(); process.nr_loads < all; ++process.nr_loads) {
    if (const CodeLoad load = process.log->load(process.nr_loads); load.child == 0)
      add_code(process.maps, process.log->map_of(load), process.has_symbol);
  }
  process.next_update = Clock::now() + std::chrono::milliseconds(1);
}

}  // namespace PERFHIST_NAMESPACE::detail
