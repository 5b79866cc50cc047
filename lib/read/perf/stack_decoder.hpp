#pragma once
#include <cstdint>
#include <vector>

#include "perfhist/sample.hpp"
#include "read/base/destination.hpp"
#include "read/perf/features.hpp"
#include "read/perf/sample_fields.hpp"
#include "read/perf/unwinder.hpp"

namespace PERFHIST_NAMESPACE::read::perf {

/// Gives a sample its callchain and its branches, in buffers that last until the next call.
class StackDecoder {
 public:
  StackDecoder(Destination& destination, const Environment& environment)
      : destination_(destination), environment_(environment) {}

  /// The sample must have its maps.
  void decode(const Attr& attr, const SampleFields& fields, bool swapped, Sample& sample);

  void warn_of_failed_unwinds() const;

 private:
  void decode_callchain(Cursor addresses);
  void decode_branches(Cursor entries);
  void use_lbr_call_stack();
  /// Null if this architecture's stacks cannot be unwound here.
  const arch::Registers* registers_of(const Attr& attr, const SampleFields& fields, bool swapped) const;
  Unwinder& unwinder(const arch::Registers& registers);
  void add_linked_caller(const Attr& attr, const SampleFields& fields, bool swapped, const Maps& maps);
  void unwind(const Attr& attr, const SampleFields& fields, bool swapped, const Maps& maps);

  Destination& destination_;
  const Environment& environment_;
  std::optional<Unwinder> unwinder_;
  std::array<std::uint64_t, static_cast<std::size_t>(Unwinder::Outcome::nr_outcomes)> outcomes_{};
  std::uint64_t nr_foreign_stacks_ = 0;

  std::vector<std::uint64_t> callchain_;
  std::vector<Branch> branches_;
};

}  // namespace PERFHIST_NAMESPACE::read::perf
