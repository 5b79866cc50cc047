#include "read/perf/stack_decoder.hpp"

#include <algorithm>
#include <cstring>

namespace perfhist::read::perf {

void StackDecoder::decode(const Attr& attr, const SampleFields& fields, bool swapped, Sample& sample) {
  decode_callchain({fields.callchain, swapped});
  if (!fields.branches.empty()) {
    decode_branches({fields.branches, swapped});
    if ((attr.branch_sample_type & PERF_SAMPLE_BRANCH_CALL_STACK) != 0) {
      use_lbr_call_stack();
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

// The branches are the calls that have not returned. They stand for the chain's user frames.
void StackDecoder::use_lbr_call_stack() {
  const auto user = std::find(callchain_.begin(), callchain_.end(), PERF_CONTEXT_USER);
  if (user == callchain_.end()) return;
  callchain_.erase(user + 1, callchain_.end());
  callchain_.push_back(branches_[0].to);
  for (const Branch& call : branches_) callchain_.push_back(call.from);
}

}  // namespace perfhist::read::perf
