#pragma once
#include <absl/cleanup/cleanup.h>

#include <array>
#include <atomic>
#include <cstdint>
#include <cstring>
#include <span>
#include <string_view>
#include <utility>

#include "perfhist/detail/base/compiled.hpp"
#include "perfhist/detail/evlist/sample_adder.hpp"
#include "perfhist/ring.hpp"

namespace PERFHIST_NAMESPACE {

/// Some records that have been copied out of the ring, as a source for `SampleAdder`.
class Ring::Records {
 public:
  static constexpr std::size_t kMost = detail::SampleBatch::kAtOnce;

  explicit Records(std::span<const std::uint64_t> words) : words_(words.data()) {
    for (starts_[0] = 0; starts_[size_] < words.size(); ++size_)
      starts_[size_ + 1] = starts_[size_] + words[starts_[size_]];
  }

  std::size_t size() const { return size_; }
  std::size_t words_before(std::size_t index) const { return starts_[index]; }

  [[gnu::always_inline]] void outline(std::size_t index, detail::Outline& out) {
    using Form = detail::Outline::Form;
    const Head head = head_of(index);
    const bool has_stack_id = head.stack_id != InternedId{};
    out = {{head.count, head.period},
           head.time,
           head.stack_id,
           head.context_id,
           stack_of(index),
           stamps_of(index, head),
           head.depth,
           head.pid,
           head.tid,
           head.cpu,
           head.mode,
           has_stack_id != (head.depth == 0) ? Form::other
           : has_stack_id                    ? Form::stack_id
           : head.has_frame_ids              ? Form::frame_ids
                                             : Form::addresses,
           head.has_call_sites,
           true};
  }

  static bool add_frames(std::size_t /*index*/, detail::Fingerprinter& /*print*/) { return false; }

  [[gnu::always_inline]] Context context(std::size_t index) const {
    const Head head = head_of(index);
    const std::uint64_t* comm = words_ + starts_[index + 1] - (head.comm_size + kWord - 1) / kWord;
    return {{reinterpret_cast<const char*>(comm), head.comm_size}, head.pid, head.tid, head.cpu, head.mode};
  }

  Sample sample(std::size_t index) {
    const Head head = head_of(index);
    return {.weight = {head.count, head.period},
            .time = head.time,
            .context = context(index),
            .addresses = {stack_of(index), head.has_frame_ids ? 0 : head.depth},
            .stack_id = head.stack_id,
            .context_id = head.context_id,
            .internal = {.stamps = stamps_of(index, head)},
            .has_call_sites = head.has_call_sites,
            .frame_ids = {reinterpret_cast<const InternedId*>(stack_of(index)),
                          head.has_frame_ids ? head.depth : 0}};
  }

 private:
  [[gnu::always_inline]] Head head_of(std::size_t index) const {
    Head head;
    std::memcpy(&head, words_ + starts_[index] + 1, sizeof head);
    return head;
  }

  const std::uint64_t* stack_of(std::size_t index) const { return words_ + starts_[index] + kHeadWords; }

  const std::span<const detail::CodeStamp>* stamps_of(std::size_t index, const Head& head) {
    if (head.nr_stamps < 0) return nullptr;
    stamps_[index] = {reinterpret_cast<const detail::CodeStamp*>(stack_of(index) + head.depth),
                      static_cast<std::uint8_t>(head.nr_stamps)};
    return &stamps_[index];
  }

  const std::uint64_t* words_;
  std::size_t size_ = 0;
  std::array<std::size_t, kMost + 1> starts_;
  std::array<std::span<const detail::CodeStamp>, kMost> stamps_;
};

PERFHIST_FUNCTION Status Ring::drain(Evsel& evsel) {
  if (words_.is_parents())
    return {ErrorCode::unsupported, "before Linux 4.14, a forked child needs a ring of its own"};
  detail::EvlistState& state = detail::Access::state(evsel);
  Status first_failure;
  for (const std::uint64_t end = words_.end();;) {
    Records records(words_.peek(end, Records::kMost, records_));
    if (records.size() == 0) break;
    std::size_t next = 0;
    const absl::Cleanup pop = [&] { words_.pop(records.words_before(next)); };
    Status status =
        detail::SampleAdder(state, detail::Access::rows(evsel), records).add_all(next, records.size());
    if (status.ok()) continue;
    lose(records.sample(next++).weight.count, status.code());
    if (first_failure.ok()) first_failure = std::move(status);
  }
  state.writer.add_lost_samples(words_.nr_lost().exchange(0, std::memory_order_relaxed));
  return first_failure;
}

}  // namespace PERFHIST_NAMESPACE
