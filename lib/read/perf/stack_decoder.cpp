#include "read/perf/stack_decoder.hpp"

#include <algorithm>
#include <cstring>
#include <numeric>

namespace PERFHIST_NAMESPACE::read::perf {
namespace {

StackCopy stack_of(const Attr& attr, const SampleFields& fields) {
  return {attr.sample_regs_user, fields.user_registers, fields.user_stack, fields.hole};
}

}  // namespace

void StackDecoder::decode(const Attr& attr, const SampleFields& fields, bool swapped,
                          const UnwoundStack* unwound, Sample& sample) {
  junk_chains_.add(fields, swapped, *sample.internal.maps);
  // A chain that needs no change is used in place.
  const bool is_aligned =
      reinterpret_cast<std::uintptr_t>(fields.callchain.data()) % alignof(std::uint64_t) == 0;
  if (is_aligned && !swapped && fields.user_stack.empty() && fields.user_registers.empty() &&
      fields.branches.empty()) [[likely]] {
    sample.addresses = {reinterpret_cast<const std::uint64_t*>(fields.callchain.data()),
                        fields.callchain.size() / 8};
    return;
  }
  decode_callchain({fields.callchain, swapped});
  if (!fields.user_registers.empty() && destination_.keeps(dimension::callchain))
    add_linked_caller(attr, fields, swapped, *sample.internal.maps);
  if (!fields.user_stack.empty() && destination_.keeps(dimension::callchain)) {
    const std::size_t recorded = callchain_.size();
    unwind(attr, fields, swapped, unwound, *sample.internal.maps);
    sample.internal.has_user_call_sites = callchain_.size() > recorded;
  }
  if (!fields.branches.empty()) {
    decode_branches({fields.branches, swapped});
    if ((attr.branch_sample_type & PERF_SAMPLE_BRANCH_CALL_STACK) != 0) {
      use_lbr_call_stack();
      sample.internal.has_user_call_sites = true;
    } else {
      sample.branches = branches_;
      sample.has_all_branches = (attr.branch_sample_type & PERF_SAMPLE_BRANCH_ANY) != 0;
    }
  }
  sample.addresses = callchain_;
}

void StackDecoder::decode_callchain(Cursor addresses) {
  callchain_.resize(addresses.size() / 8);
  if (addresses.swapped()) {
    for (std::uint64_t& address : callchain_) address = addresses.u64();
  } else if (const std::string_view bytes = addresses.take(addresses.size()); !bytes.empty()) {
    std::memcpy(callchain_.data(), bytes.data(), bytes.size());
  }
}

void StackDecoder::decode_branches(Cursor entries) {
  branches_.resize(entries.size() / sizeof(perf_branch_entry));
  for (Branch& branch : branches_) {
    branch.from = entries.u64();
    branch.to = entries.u64();
    const BitFields bits(entries);
    branch.flags =
        static_cast<std::uint8_t>(bits.field(0) * Branch::kMispredicted | bits.field(1) * Branch::kPredicted |
                                  bits.field(2) * Branch::kInTransaction | bits.field(3) * Branch::kAbort);
    branch.cycles = static_cast<std::uint32_t>(bits.field(4, 16));
    branch.type = static_cast<std::uint8_t>(bits.field(20, 4));
  }
}

const arch::Registers* StackDecoder::registers_of(const Attr& attr, const SampleFields& fields,
                                                  bool swapped) const {
  if (!fields.has_64_bit_registers || swapped || destination_.objects() == nullptr) return nullptr;
  return arch::of_recording(environment_.architecture, attr.sample_regs_user).registers;
}

Unwinder& StackDecoder::started(std::optional<Unwinder>& unwinder, const arch::Registers& registers) {
  return unwinder ? *unwinder : unwinder.emplace(*destination_.objects(), objects_mutex_, registers);
}

void StackDecoder::add_linked_caller(const Attr& attr, const SampleFields& fields, bool swapped,
                                     const Maps& maps) {
  const auto marker = std::find(callchain_.begin(), callchain_.end(), PERF_CONTEXT_USER);
  const arch::Registers* registers =
      callchain_.end() - marker > 1 ? registers_of(attr, fields, swapped) : nullptr;
  if (registers == nullptr || !registers->has_link_register()) return;
  if (const auto caller =
          started(unwinder_, *registers).find_linked_caller(stack_of(attr, fields), maps, marker[1]))
    callchain_.insert(marker + 2, *caller);
}

std::optional<Unwinder::Outcome> StackDecoder::unwind_ahead(const Attr& attr, const SampleFields& fields,
                                                            bool swapped, const Maps& maps,
                                                            std::optional<Unwinder>& unwinder,
                                                            std::vector<std::uint64_t>& frames) {
  const arch::Registers* registers = registers_of(attr, fields, swapped);
  if (registers == nullptr) return std::nullopt;
  for (Cursor chain(fields.callchain, swapped); chain.size() > 0;) {
    if (chain.u64() == PERF_CONTEXT_USER) return std::nullopt;
  }
  return started(unwinder, *registers).unwind(stack_of(attr, fields), maps, frames);
}

void StackDecoder::unwind(const Attr& attr, const SampleFields& fields, bool swapped,
                          const UnwoundStack* unwound, const Maps& maps) {
  if (std::find(callchain_.begin(), callchain_.end(), PERF_CONTEXT_USER) != callchain_.end()) return;
  const arch::Registers* registers = registers_of(attr, fields, swapped);
  if (registers == nullptr) {
    ++nr_foreign_stacks_;
    return;
  }
  callchain_.push_back(PERF_CONTEXT_USER);
  if (unwound != nullptr) callchain_.insert(callchain_.end(), unwound->frames.begin(), unwound->frames.end());
  ++outcomes_[static_cast<std::size_t>(
      unwound != nullptr ? unwound->outcome
                         : started(unwinder_, *registers).unwind(stack_of(attr, fields), maps, callchain_))];
}

void StackDecoder::warn_of_failed_unwinds() const {
  const std::uint64_t total = std::reduce(outcomes_.begin(), outcomes_.end());
  const auto warn = [&](Unwinder::Outcome outcome, WarningKind kind) {
    const std::uint64_t count = outcomes_[static_cast<std::size_t>(outcome)];
    if (is_worth_a_warning(count, total) || destination_.has_warned(kind))
      destination_.warn(kind, count, total);
  };
  warn(Unwinder::Outcome::stack_too_short, WarningKind::short_stacks);
  warn(Unwinder::Outcome::no_rule, WarningKind::no_unwind_rules);
  warn(Unwinder::Outcome::no_file, WarningKind::no_unwind_files);
  warn(Unwinder::Outcome::other_stack, WarningKind::switched_stacks);
  if (destination_.keeps(dimension::callchain)) junk_chains_.warn(destination_);
  if (nr_foreign_stacks_ != 0) destination_.warn(WarningKind::foreign_stacks);
}

// In this mode the branches are the calls that have not returned. They replace the chain's user frames.
void StackDecoder::use_lbr_call_stack() {
  const auto user = std::find(callchain_.begin(), callchain_.end(), PERF_CONTEXT_USER);
  if (user == callchain_.end()) return;
  callchain_.erase(user + 1, callchain_.end());
  callchain_.push_back(branches_[0].to);
  for (const Branch& call : branches_) callchain_.push_back(call.from);
}

}  // namespace PERFHIST_NAMESPACE::read::perf
