#pragma once
#include <cstdint>
#include <vector>

#include "perfhist/sample.hpp"
#include "read/perf/sample_fields.hpp"

namespace perfhist::read::perf {

/// Gives a sample its callchain and its branches, in buffers that last until the next call.
class StackDecoder {
 public:
  void decode(const Attr& attr, const SampleFields& fields, bool swapped, Sample& sample);

 private:
  void decode_callchain(Cursor addresses);
  void decode_branches(Cursor entries);
  void use_lbr_call_stack();

  std::vector<std::uint64_t> callchain_;
  std::vector<Branch> branches_;
};

}  // namespace perfhist::read::perf
