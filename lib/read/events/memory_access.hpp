#pragma once
#include <array>
#include <span>
#include <string>

#include "perfhist/symbolizer.hpp"
#include "read/base/core.hpp"
#include "read/events/sample_fields.hpp"

namespace PERFHIST_NAMESPACE::read::perf {

/// Spells out a sample's memory access as labels, which last until the next call.
class MemoryAccess {
 public:
  /// The symbolizer, which names the data, may be null.
  std::span<const Label> describe(const SampleFields& fields, const Sample& sample, Symbolizer* symbolizer);

 private:
  void set(MemoryLabel label, std::string text);
  void set(MemoryLabel label, std::int64_t number);

  std::array<std::string, kMemoryLabels.size()> texts_;
  std::array<Label, kMemoryLabels.size()> labels_;
};

}  // namespace PERFHIST_NAMESPACE::read::perf
