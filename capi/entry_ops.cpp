#include "entry_ops.hpp"

#include <bit>
#include <cstddef>
#include <cstring>

namespace PERFHIST_NAMESPACE::capi {
namespace {

/// Cuts each struct of an array to `size` bytes, and closes the gaps.
template <typename T>
void cut_to(std::vector<T>& structs, std::size_t size) {
  for (std::size_t index = 0; size != sizeof(T) && index < structs.size(); ++index) {
    structs[index].sz = size;
    std::memmove(reinterpret_cast<char*>(structs.data()) + index * size, &structs[index], size);
  }
}

}  // namespace

CEntryOps::CEntryOps(const ph_hist_entry_ops* ops) : ops_(input(ops, "ops")) {
  constexpr std::size_t kLargest = std::size_t{1} << 30;
  known_bits(ops_.reserved != 0 ? 1 : 0, 0, "ops->reserved");
  if (ops->sz <= offsetof(ph_hist_entry_ops, reserved)) {
    frame_size_ = offsetof(ph_frame, function_size);
    label_size_ = offsetof(ph_label, key_size);
  }
  if (ops_.align == 0) ops_.align = alignof(std::max_align_t);
  if (!std::has_single_bit(ops_.align)) refuse(ErrorCode::invalid, "ops->align must be a power of two");
  if (ops_.size > kLargest || ops_.align > kLargest)
    refuse(ErrorCode::limit, "ops->size or ops->align passes 1 GiB");
}

Status CEntryOps::init(Extension& extension) const {
  const std::align_val_t align{ops_.align};
  extension = Extension(::operator new(ops_.size, align), {nullptr, ops_.ctx, align});
  std::memset(extension.get(), 0, ops_.size);
  if (ops_.init != nullptr && ops_.init(ops_.ctx, extension.get()) != 0) {
    return {ErrorCode::canceled, "the entry ops' init said stop"};
  }
  extension.get_deleter().destroy = ops_.destroy;
  return {};
}

Status CEntryOps::add_row(Extension& extension, const Row& row) {
  if (ops_.add_row == nullptr) return {};
  if (converted_number_ != row.number) convert(row);
  const ph_row converted{.sz = sizeof converted,
                         .count = row.weight.count,
                         .period = row.weight.period,
                         .time = row.time,
                         .context = &context_,
                         .frames = frames_.data(),
                         .depth = row.frames.size(),
                         .frame_stride = frame_size_,
                         .flags = flag_if(row.is_self, PH_ROW_SELF),
                         .scale = static_cast<std::uint32_t>(row.scale),
                         .exact_count = row.exact_count,
                         .exact_period = row.exact_period,
                         .buckets = buckets_.data(),
                         .nr_buckets = buckets_.size(),
                         .bucket_stride = sizeof(ph_bucket),
                         .samples = samples_.data(),
                         .nr_samples = samples_.size(),
                         .sample_stride = sizeof(ph_timed_sample),
                         .frame_numbers = row.frame_numbers.data(),
                         .nr_frame_numbers = row.frame_numbers.size()};
  if (ops_.add_row(ops_.ctx, extension.get(), &converted) == 0) return {};
  return {ErrorCode::canceled, "the entry ops' add_row said stop"};
}

void CEntryOps::convert(const Row& row) {
  converted_number_ = row.number;
  frames_.resize(row.frames.size());
  std::ranges::transform(row.frames, frames_.begin(), from_frame);
  buckets_.clear();
  for (const Bucket& bucket : row.distribution.buckets())
    buckets_.push_back({sizeof(ph_bucket), bucket.min, bucket.max, bucket.count});
  samples_.clear();
  for (const TimedSample& sample : row.samples)
    samples_.push_back({sizeof(ph_timed_sample), sample.time, sample.weight.count, sample.weight.period});
  labels_.clear();
  for (const Label& label : row.context.labels) {
    labels_.push_back(
        {sizeof(ph_label), std::data(label.key), label.text ? label.text->data() : nullptr, label.number});
  }
  cut_to(frames_, frame_size_);
  cut_to(labels_, label_size_);
  context_ = {.sz = sizeof context_,
              .comm = row.context.comm.data(),
              .pid = row.context.pid,
              .tid = row.context.tid,
              .cpu = row.context.cpu,
              .mode = static_cast<std::uint32_t>(row.context.mode),
              .labels = labels_.data(),
              .nr_labels = labels_.size(),
              .label_stride = label_size_};
}

}  // namespace PERFHIST_NAMESPACE::capi
