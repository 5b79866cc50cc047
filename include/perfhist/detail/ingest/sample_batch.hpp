#pragma once
#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "perfhist/detail/base/prefetch.hpp"
#include "perfhist/detail/ingest/row_writer.hpp"
#include "perfhist/detail/ingest/sample_interner.hpp"

namespace PERFHIST_NAMESPACE::detail {

/// Adds many samples in three steps: `hold`, `locate` and `count`. A lone sample waits for memory at each
/// step, from its addresses to its stack to its row. A batch takes a step for dozens of samples, so the waits
/// overlap. The steps change different parts of an evlist, so threads may take one each, on a batch each.
class SampleBatch {
 public:
  static constexpr std::size_t kAtOnce = 32;

  SampleBatch(Store& store, SampleInterner& interner, RowWriter& writer, const Retention& retention)
      : store_(store),
        interner_(interner),
        writer_(writer),
        wants_chain_(retention.keeps(dimension::callchain)) {}

  /// Whether the sample can wait in the batch, because only a lack of memory could fail it later. The caller
  /// rules out an overflow. Flush the batch before adding any other sample, so that samples count in order.
  bool can_hold(const Sample& sample) const {
    return !writer_.budget().is_capped() && writer_.scale() == 1 && sample.branches.empty() &&
           !sample.internal.is_debit && sample.stack_id == InternedId{} &&
           sample.context_id == InternedId{} && sample.frame_ids.empty();
  }

  /// Whether `hold` only copies the sample. Any other it locates at once.
  bool is_raw(const Sample& sample) const {
    return sample.ip && sample.internal.leaf == kNoId && sample.context.labels.empty() &&
           (!wants_chain_ || sample.depth() == sample.addresses.size());
  }

  /// Takes a checked sample. Its maps must not change until it is located.
  void hold(EvselRows& event, const Sample& sample) {
    Item item{&event, {sample.time, kNoId, kNoId, sample.weight}};
    is_raw(sample) ? copy(sample) : locate(item, sample);
    items_.push_back(item);
    event.traits.has_callchains |= sample.has_callchain();
  }

  /// For a caller that counts by itself, and wants only `stack` of a sample of addresses.
  void hold_stack(const Sample& sample) {
    Item item;
    interner_.maps().is_followed(sample.context.pid) || !wants_chain_ ? locate(item, sample) : copy(sample);
    items_.push_back(item);
  }
  /// After `intern_stacks`.
  StackId stack(std::size_t index) const { return items_[index].interned.stack; }

  /// After this call, `hold_stack` allocates nothing for as long as the batch `has_room`.
  void reserve_for_stacks() {
    items_.reserve(kAtOnce);
    raws_.reserve(kAtOnce);
    addresses_.reserve(kReservedFrames);
    ids_.reserve(kReservedFrames + kAtOnce);
  }
  bool has_room(std::size_t depth) const {
    return addresses_.size() + ids_.size() + depth <= kReservedFrames;
  }

  std::size_t size() const { return items_.size(); }
  /// Whether it takes so much memory that it should be flushed.
  bool is_full() const { return items_.size() * 32 + addresses_.size() > (1U << 19); }

  /// Interns contexts and locations. Without `hot`, g++ would guess that code behind many tests seldom runs,
  /// and compile it for size.
  void locate();

  void intern_stacks() { intern_stacks(items_); }

  /// Interns stacks and adds to rows, which leaves the batch empty.
  void count();

  /// If it throws, the samples that had not yet counted are dropped.
  void flush();

  void clear() {
    items_.clear();
    raws_.clear();
    addresses_.clear();
    comms_.clear();
    ids_.clear();
  }

 private:
  static constexpr std::size_t kReservedFrames = 2048;

  /// A range of one of the buffers below.
  struct Run {
    std::uint32_t begin = 0, size = 0;
  };

  struct Item {
    EvselRows* event = nullptr;  // Null if only its stack is wanted.
    InternedSample interned;
    StackKind kind = StackKind::chain;
    Run ids = {};
    std::size_t hash = 0;
  };

  /// What the context and the stack of an item depend on.
  struct Raw {
    std::uint64_t ip;  // Or else its first address.
    const Maps *maps, *kernel_maps;
    Run addresses, comm;
    std::uint32_t item;
    std::int32_t pid, tid, cpu;
    Mode mode;
    bool has_ip, has_call_sites, has_user_call_sites;
  };

  template <typename T>
  static std::span<T> take_some(std::span<T>& rest) {
    const std::size_t size = std::min(rest.size(), kAtOnce);
    return std::exchange(rest, rest.subspan(size)).first(size);
  }

  template <typename Buffer, typename Range>
  static Run append(Buffer& buffer, const Range& more) {
    const Run run{static_cast<std::uint32_t>(buffer.size()), static_cast<std::uint32_t>(more.size())};
    buffer.insert(buffer.end(), more.begin(), more.end());
    return run;
  }

  static bool is_leaf(const Item& item) {
    return item.kind == StackKind::leaf_and_chain && item.ids.size == 1;
  }
  Stack stack_of(const Item& item) const {
    return {item.kind, {ids_.data() + item.ids.begin, item.ids.size}};
  }
  std::string_view comm_of(const Raw& raw) const { return {comms_.data() + raw.comm.begin, raw.comm.size}; }

  /// Visits the two addresses that are least likely to be cached: the leaf, and the root, where a broken
  /// stack walk leaves junk.
  template <typename Visit>
  void for_each_end(std::span<const Raw> raws, const Visit& visit) const {
    for (const Raw& raw : raws) {
      visit(AddressSpace(raw.mode, raw.maps, raw.kernel_maps), raw.ip);
      if (raw.addresses.size == 0) continue;
      visit(AddressSpace(Mode::user, raw.maps, nullptr).of_returns(),
            addresses_[raw.addresses.begin + raw.addresses.size - 1]);
    }
  }

  void copy(const Sample& sample) {
    // Room first, so that no `Raw` is left without its item.
    if (items_.size() == items_.capacity()) items_.reserve(2 * items_.size() + kAtOnce);
    const Context& context = sample.context;
    const auto [maps, kernel_maps] = interner_.maps().of(sample, context.pid);
    const bool has_last_comm = !raws_.empty() && comm_of(raws_.back()) == context.comm;
    raws_.push_back({sample.ip ? *sample.ip : sample.addresses[0], maps, kernel_maps,
                     wants_chain_ ? append(addresses_, sample.addresses) : Run(),
                     has_last_comm ? raws_.back().comm : append(comms_, context.comm),
                     static_cast<std::uint32_t>(items_.size()), context.pid, context.tid, context.cpu,
                     context.mode, sample.ip.has_value(), sample.has_call_sites,
                     sample.internal.has_user_call_sites});
  }

  const Sample& restored(const Raw& raw) {
    restored_.time = items_[raw.item].interned.time;
    restored_.context = {comm_of(raw), raw.pid, raw.tid, raw.cpu, raw.mode};
    restored_.addresses = {addresses_.data() + raw.addresses.begin, raw.addresses.size};
    restored_.ip = raw.has_ip ? std::optional(raw.ip) : std::nullopt;
    restored_.internal.maps = raw.maps;
    restored_.internal.kernel_maps = raw.kernel_maps;
    restored_.internal.has_user_call_sites = raw.has_user_call_sites;
    restored_.has_call_sites = raw.has_call_sites;
    return restored_;
  }

  void locate(Item& item, const Sample& sample);
  void intern_stacks(std::span<Item> items);

  Store& store_;
  SampleInterner& interner_;
  RowWriter& writer_;
  bool wants_chain_;
  std::vector<Item> items_;
  std::vector<Raw> raws_;  // Of the items that have yet to be located.
  std::vector<std::uint64_t> addresses_;
  std::vector<char> comms_;
  std::vector<LocationId> ids_;
  Sample restored_;
};

}  // namespace PERFHIST_NAMESPACE::detail

#ifndef PERFHIST_COMPILED
#include "perfhist/detail/ingest/sample_batch.ipp"
#endif
