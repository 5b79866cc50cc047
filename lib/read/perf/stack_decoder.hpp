#pragma once
#include <cstdint>
#include <vector>

#include "perfhist/sample.hpp"
#include "read/base/destination.hpp"
#include "read/events/sample_fields.hpp"
#include "read/machine/environment.hpp"
#include "read/perf/junk_chains.hpp"
#include "read/perf/unwinder.hpp"

namespace PERFHIST_NAMESPACE::read::perf {

/// A user stack that was unwound before its sample's turn.
struct UnwoundStack {
  Unwinder::Outcome outcome;
  std::span<const std::uint64_t> frames;
};

/// Any recording has a few broken stacks, so only more than 1% of them get a warning.
inline bool is_worth_a_warning(std::uint64_t nr_broken, std::uint64_t nr_stacks) {
  return nr_broken * 100 > nr_stacks;
}

/// Gives a sample its callchain and its branches, in buffers that last until the next call.
class StackDecoder {
 public:
  StackDecoder(Destination& destination, const Environment& environment)
      : destination_(destination), environment_(environment) {}

  /// The sample must have its maps. `unwound` is null unless its user stack has been unwound ahead.
  void decode(const Attr& attr, const SampleFields& fields, bool swapped, const UnwoundStack* unwound,
              Sample& sample);

  /// Appends the frames of the user stack, if `decode` would unwind it. Several threads may call this, each
  /// with its own last two.
  std::optional<Unwinder::Outcome> unwind_ahead(const Attr& attr, const SampleFields& fields, bool swapped,
                                                const Maps& maps, std::optional<Unwinder>& unwinder,
                                                std::vector<std::uint64_t>& frames);

  /// Whoever else uses the objects while stacks are unwound must hold this.
  AdaptiveMutex& objects_mutex() { return objects_mutex_; }

  void warn_of_failed_unwinds() const;

 private:
  void decode_callchain(Cursor addresses);
  void decode_branches(Cursor entries);
  void use_lbr_call_stack();
  /// Null if this architecture's stacks cannot be unwound here.
  const arch::Registers* registers_of(const Attr& attr, const SampleFields& fields, bool swapped) const;
  Unwinder& started(std::optional<Unwinder>& unwinder, const arch::Registers& registers);
  void add_linked_caller(const Attr& attr, const SampleFields& fields, bool swapped, const Maps& maps);
  void unwind(const Attr& attr, const SampleFields& fields, bool swapped, const UnwoundStack* unwound,
              const Maps& maps);

  Destination& destination_;
  const Environment& environment_;
  AdaptiveMutex objects_mutex_;
  std::optional<Unwinder> unwinder_;
  std::array<std::uint64_t, static_cast<std::size_t>(Unwinder::Outcome::nr_outcomes)> outcomes_{};
  std::uint64_t nr_foreign_stacks_ = 0;
  JunkChains junk_chains_;

  std::vector<std::uint64_t> callchain_;
  std::vector<Branch> branches_;
};

}  // namespace PERFHIST_NAMESPACE::read::perf
