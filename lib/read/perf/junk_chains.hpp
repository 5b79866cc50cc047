#pragma once
#include <algorithm>
#include <cstdint>
#include <span>

#include "read/base/destination.hpp"
#include "read/events/sample_fields.hpp"

namespace PERFHIST_NAMESPACE::read::perf {

/// Estimates how many user callchains the kernel made by following a register that was no frame pointer. It
/// looks at ever fewer samples, about the square root of their number, and each stands for those before it.
class JunkChains {
 public:
  void add(const SampleFields& fields, bool swapped, const Maps& maps) {
    if (--countdown_ == 0) [[unlikely]]
      inspect({fields.callchain, swapped}, maps);
  }

  void warn(Destination& destination) const {
    // Even a good recording has some, from a C library that was built with no frame pointers.
    constexpr std::uint64_t kFewest = 10, kOneIn = 10;
    if ((nr_junk_ >= kFewest && nr_junk_ * kOneIn > nr_chains_) ||
        destination.has_warned(WarningKind::junk_chains))
      destination.warn(WarningKind::junk_chains, nr_junk_, nr_chains_);
  }

 private:
  // Only the first caller counts, as a good chain too may end in junk, past `main`.
  [[gnu::noinline]] void inspect(Cursor chain, const Maps& maps) {
    const std::uint64_t weight = stride_;
    // The jitter keeps it from locking on to one of several events or threads that take turns.
    ++nr_inspected_;
    countdown_ = stride_ = 1 + (nr_inspected_ * 0x9e3779b97f4a7c15 >> 32) % (1 + nr_inspected_ / 64);
    while (chain.size() >= 8 && chain.u64() != PERF_CONTEXT_USER) continue;
    if (chain.size() < 8 || maps.find(chain.u64()) == nullptr) return;
    nr_chains_ += weight;
    if (chain.size() >= 8 && maps.find(chain.u64()) == nullptr) nr_junk_ += weight;
  }

  std::uint64_t countdown_ = 1, stride_ = 1, nr_inspected_ = 0;
  std::uint64_t nr_chains_ = 0, nr_junk_ = 0;
};

}  // namespace PERFHIST_NAMESPACE::read::perf
