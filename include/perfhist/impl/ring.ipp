#pragma once
#include <atomic>
#include <cstdint>
#include <cstring>
#include <string_view>
#include <utility>

#include "perfhist/detail/base/compiled.hpp"
#include "perfhist/detail/evlist/evlist_state.hpp"
#include "perfhist/ring.hpp"

namespace PERFHIST_NAMESPACE {

PERFHIST_FUNCTION Status Ring::drain(Evsel& evsel) {
  if (words_.is_parents())
    return {ErrorCode::unsupported, "before Linux 4.14, a forked child needs a ring of its own"};
  Status first_failure;
  for (const std::uint64_t end = words_.end(); words_.peek(end, record_); words_.pop(record_.size())) {
    const Sample sample = sample_in_record();
    Status status = evsel.add(sample);
    if (status.ok()) continue;
    lose(sample.weight.count, status.code());
    if (first_failure.ok()) first_failure = std::move(status);
  }
  detail::Access::state(evsel).writer.add_lost_samples(
      words_.nr_lost().exchange(0, std::memory_order_relaxed));
  return first_failure;
}

PERFHIST_FUNCTION Sample Ring::sample_in_record() {
  Head head{};
  std::memcpy(&head, &record_[1], sizeof head);
  const std::uint64_t* addresses = record_.data() + kHeadWords;
  stamps_ = {reinterpret_cast<const detail::CodeStamp*>(addresses + head.depth),
             head.nr_stamps > 0 ? static_cast<std::size_t>(head.nr_stamps) : 0};
  const std::string_view comm(reinterpret_cast<const char*>(stamps_.data() + stamps_.size()), head.comm_size);
  return {.weight = {head.count, head.period},
          .time = head.time,
          .context = {comm, head.pid, head.tid, head.cpu, head.mode},
          .addresses = {addresses, head.depth},
          .stack_id = head.stack_id,
          .context_id = head.context_id,
          .internal = {.stamps = head.nr_stamps >= 0 ? &stamps_ : nullptr},
          .has_call_sites = head.has_call_sites};
}

}  // namespace PERFHIST_NAMESPACE
