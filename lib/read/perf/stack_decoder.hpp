#pragma once
#include <cstdint>
#include <vector>

#include "perfhist/sample.hpp"
#include "read/base/destination.hpp"
#include "read/perf/features.hpp"
#include "read/perf/sample_fields.hpp"
#include "read/perf/unwinder.hpp"

namespace PERFHIST_NAMESPACE::read::perf {

/// The user stacks of one piece of a file, which a thread has unwound before the piece's turn.
class UnwoundStacks {
 public:
  struct Stack {
    Unwinder::Outcome outcome;
    std::span<const std::uint64_t> frames;
  };

  void clear() {
    items_.clear();
    frames_.clear();
    next_ = 0;
  }

  /// Records must be asked about in their order.
  std::optional<Stack> of(const Record& record) {
    if (next_ == items_.size() || items_[next_].offset != record.offset) return std::nullopt;
    const Item& item = items_[next_++];
    return Stack{item.outcome, std::span(frames_).subspan(item.begin, item.end - item.begin)};
  }

 private:
  friend class StackDecoder;

  struct Item {
    std::uint64_t offset;  // Of the record.
    std::size_t begin, end;
    Unwinder::Outcome outcome;
  };

  std::vector<Item> items_;
  std::vector<std::uint64_t> frames_;
  std::size_t next_ = 0;
};

/// Gives a sample its callchain and its branches, in buffers that last until the next call.
class StackDecoder {
 public:
  StackDecoder(Destination& destination, const Environment& environment)
      : destination_(destination), environment_(environment) {}

  /// The sample must have its maps. `unwound` is null unless its user stack has been unwound ahead.
  void decode(const Attr& attr, const SampleFields& fields, bool swapped, const UnwoundStacks::Stack* unwound,
              Sample& sample);

  /// Unwinds the user stack, if `decode` would. Several threads may call this, each with its own last two.
  void unwind_ahead(const Attr& attr, const SampleFields& fields, const Record& record, const Maps& maps,
                    std::optional<Unwinder>& unwinder, UnwoundStacks& stacks);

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
  void unwind(const Attr& attr, const SampleFields& fields, bool swapped, const UnwoundStacks::Stack* unwound,
              const Maps& maps);

  Destination& destination_;
  const Environment& environment_;
  AdaptiveMutex objects_mutex_;
  std::optional<Unwinder> unwinder_;
  std::array<std::uint64_t, static_cast<std::size_t>(Unwinder::Outcome::nr_outcomes)> outcomes_{};
  std::uint64_t nr_foreign_stacks_ = 0;

  std::vector<std::uint64_t> callchain_;
  std::vector<Branch> branches_;
};

}  // namespace PERFHIST_NAMESPACE::read::perf
