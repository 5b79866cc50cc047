#pragma once
#include <memory>
#include <new>
#include <vector>

#include "convert.hpp"
#include "perfhist/hist_entry_ops.hpp"

namespace PERFHIST_NAMESPACE::capi {

/// A C host's ops as `HistEntryOps`.
class CEntryOps {
 public:
  struct Destroy {
    void (*destroy)(void* ctx, void* ext);
    void* ctx;
    std::align_val_t align;

    void operator()(void* ext) const {
      if (destroy != nullptr) destroy(ctx, ext);
      ::operator delete(ext, align);
    }
  };
  using Extension = std::unique_ptr<void, Destroy>;

  explicit CEntryOps(const ph_hist_entry_ops* ops);
  Status init(Extension& extension) const;
  Status add_row(Extension& extension, const Row& row);
  bool comes_before(const Extension& a, const Extension& b) const {
    return ops_.comes_before != nullptr && ops_.comes_before(ops_.ctx, a.get(), b.get()) != 0;
  }

 private:
  void convert(const Row& row);

  ph_hist_entry_ops ops_;
  std::size_t frame_size_ = sizeof(ph_frame), label_size_ = sizeof(ph_label);  // As the host knows them.
  std::uint64_t converted_number_ = UINT64_MAX;
  std::vector<ph_frame> frames_;
  std::vector<ph_label> labels_;
  std::vector<ph_bucket> buckets_;
  std::vector<ph_timed_sample> samples_;
  ph_context context_{};
};

}  // namespace PERFHIST_NAMESPACE::capi
