#pragma once
#include <vector>

#include "convert.hpp"
#include "perfhist/detail/ingest/limits.hpp"

namespace PERFHIST_NAMESPACE::capi {

inline Weight weight_of(const ph_sample& given) {
  const bool exact = (given.flags & PH_SAMPLE_EXACT) != 0;
  const std::int64_t count = given.count != 0 || exact ? given.count : 1;
  return {count, given.period != 0 || exact ? given.period : count};
}

inline const InternedId* as_ids(const std::uint64_t* ids) { return reinterpret_cast<const InternedId*>(ids); }

/// Converts samples into buffers that it reuses. A result lasts until the next call.
class SampleConverter {
 public:
  Sample convert(const ph_sample& given) {
    known_bits(given.reserved, 0, "sample->reserved");
    known_bits(given.flags,
               PH_SAMPLE_EXACT | PH_SAMPLE_SOME_BRANCHES | PH_SAMPLE_CALL_SITES | PH_SAMPLE_FRAME_IDS,
               "sample->flags");
    Sample sample{.weight = weight_of(given),
                  .time = given.time,
                  .stack_id = InternedId{given.stack_id},
                  .context_id = InternedId{given.context_id},
                  .has_call_sites = (given.flags & PH_SAMPLE_CALL_SITES) != 0};
    if (given.context != nullptr && given.context_id != 0)
      refuse(ErrorCode::invalid, "a sample has both a context and a context id");
    if (given.context != nullptr) sample.context = convert(input(given.context, "context"));
    if (given.nr_branches != 0) convert_branches(given, sample);
    if (given.depth == 0) return sample;

    if (given.addresses == nullptr && given.frames == nullptr)
      refuse_null("sample->addresses and sample->frames");
    if (given.depth > kMaxStackDepth) check(detail::stack_too_deep(given.depth));
    if ((given.flags & PH_SAMPLE_FRAME_IDS) != 0) {
      sample.frame_ids = {as_ids(&required(given.addresses, "sample->addresses")), given.depth};
    } else if (given.addresses != nullptr) {
      sample.addresses = {given.addresses, given.depth};
    }
    if (given.frames != nullptr) {
      const InputArray frames(given.frames, given.depth, given.frame_stride, "frames");
      frames_.resize(given.depth);
      ph_frame copy;
      for (std::size_t index = 0; index < given.depth; ++index)
        frames_[index] = convert(frames.at(index, copy));
      sample.frames = frames_;
    }
    return sample;
  }

  Context convert(const ph_context& given) {
    if (given.nr_labels > kMaxLabels) check(detail::too_many_labels());
    const InputArray labels(given.labels, given.nr_labels, given.label_stride, "labels");
    labels_.clear();
    for (std::size_t index = 0; index < given.nr_labels; ++index) labels_.push_back(to_label(labels[index]));
    return {sized_text(given.comm, given.comm_size),
            given.pid,
            given.tid,
            given.cpu,
            to_mode(given.mode),
            labels_};
  }

  [[gnu::always_inline]] static Frame convert(const ph_frame& given) {
    known_bits(given.reserved, 0, "frame->reserved");
    return {.function = sized_text(given.function, given.function_size),
            .file = sized_text(given.file, given.file_size),
            .dso = sized_text(given.dso, given.dso_size),
            .address = given.address,
            .line = given.line,
            .mode = to_mode(given.mode),
            .inlined = known_bits(given.flags, PH_FRAME_INLINED, "frame->flags") != 0};
  }

 private:
  void convert_branches(const ph_sample& given, Sample& sample) {
    if (given.nr_branches > kMaxBranches) check(detail::too_many_branches());
    const InputArray branches(given.branches, given.nr_branches, given.branch_stride, "branches");
    branches_.clear();
    for (std::size_t index = 0; index < given.nr_branches; ++index) {
      const ph_branch branch = branches[index];
      known_bits(branch.reserved, 0, "branch->reserved");
      branches_.push_back(
          {branch.from, branch.to, branch.cycles,
           static_cast<std::uint8_t>(known_bits(branch.flags, 2 * PH_BRANCH_ABORT - 1, "branch->flags")),
           static_cast<std::uint8_t>(known_bits(branch.type, 15, "branch->type"))});
    }
    sample.branches = branches_;
    sample.has_all_branches = (given.flags & PH_SAMPLE_SOME_BRANCHES) == 0;
  }

  std::vector<Frame> frames_;
  std::vector<Label> labels_;
  std::vector<Branch> branches_;
};

}  // namespace PERFHIST_NAMESPACE::capi
