#pragma once
#include <array>
#include <span>
#include <string>

#include "perfhist/detail/keys/memory.hpp"
#include "perfhist/symbolizer.hpp"
#include "read/maps.hpp"
#include "read/perf/sample_fields.hpp"

namespace perfhist::read::perf {

/// Spells out a sample's memory access as labels, which last until the next call.
class MemoryAccess {
 public:
  /// The symbolizer, which names the data, may be null.
  std::span<const Label> describe(const SampleFields& fields, const Sample& sample, Symbolizer* symbolizer);

 private:
  void set(detail::keys::MemoryLabel label, std::string text);
  void set(detail::keys::MemoryLabel label, std::int64_t number);

  std::array<std::string, detail::keys::kNrMemoryLabels> texts_;
  std::array<Label, detail::keys::kNrMemoryLabels> labels_;
};

}  // namespace perfhist::read::perf
