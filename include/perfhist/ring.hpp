// A way in from a signal handler.
#pragma once
#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "perfhist/detail/base/word_ring.hpp"
#include "perfhist/detail/store/code_follower.hpp"
#include "perfhist/evsel.hpp"

namespace PERFHIST_NAMESPACE {

/// A buffer of a fixed size for samples on their way to an evsel. Each that is pushed is later either added
/// or counted as lost. A forked child gets the ring empty.
class Ring {
 public:
  static constexpr std::size_t kLeastBytes = 4096, kMostBytes = std::size_t{1} << 30;

  /// The size is rounded up to a power of two, and kept within the two bounds. A sample takes 72 bytes, 8 for
  /// each address or id of a frame, 24 for each library that may be unloaded, and its `comm`.
  explicit Ring(std::size_t bytes = std::size_t{1} << 20)
      : words_(std::bit_ceil(std::clamp(bytes, kLeastBytes, kMostBytes)) / kWord), records_(kWordsAtOnce) {}

  /// Any threads and signal handlers may call it at once, and during a drain. It returns `limit` if there is
  /// no room, and `unsupported` for frames, labels, branches or an `ip`; give the first two by their ids.
  [[gnu::always_inline]] ErrorCode push(const Sample& sample) noexcept {
    const Context& who = sample.context;
    if (!sample.frames.empty() || !who.labels.empty() || !sample.branches.empty() || sample.ip)
      return lose(sample.weight.count, ErrorCode::unsupported);
    const bool has_frame_ids = !sample.frame_ids.empty();
    if (has_frame_ids && !sample.addresses.empty()) return lose(sample.weight.count, ErrorCode::invalid);
    const std::size_t depth = sample.addresses.size() + sample.frame_ids.size();
    if (depth > kMaxStackDepth || who.comm.size() > kMaxNameLength)
      return lose(sample.weight.count, ErrorCode::limit);
    std::array<detail::CodeStamp, kMostStamps> stamps;
    const detail::CodeStamper stamp = detail::stamp_own_code.load(std::memory_order_relaxed);
    const int nr_stamps =
        stamp != nullptr && !sample.addresses.empty() ? stamp(who.pid, sample.addresses, stamps) : -1;
    const std::size_t of_stamps = nr_stamps > 0 ? static_cast<std::size_t>(nr_stamps) * kStampWords : 0;
    const std::size_t size = kHeadWords + depth + of_stamps + (who.comm.size() + kWord - 1) / kWord;
    const std::optional<std::uint64_t> position = words_.reserve(size);
    if (!position) return lose(sample.weight.count, ErrorCode::limit);

    const Head head{sample.weight.count,
                    sample.weight.period,
                    sample.time,
                    sample.stack_id,
                    sample.context_id,
                    who.pid,
                    who.tid,
                    who.cpu,
                    static_cast<std::uint32_t>(who.comm.size()),
                    static_cast<std::uint32_t>(depth),
                    who.mode,
                    sample.has_call_sites,
                    has_frame_ids,
                    static_cast<std::int8_t>(nr_stamps)};
    words_.put(*position + 1, &head, sizeof head);
    const void* stack =
        has_frame_ids ? static_cast<const void*>(sample.frame_ids.data()) : sample.addresses.data();
    if (depth != 0) words_.put(*position + kHeadWords, stack, depth * kWord);
    if (of_stamps != 0) words_.put(*position + kHeadWords + depth, stamps.data(), of_stamps * kWord);
    if (!who.comm.empty())
      words_.put(*position + kHeadWords + depth + of_stamps, who.comm.data(), who.comm.size());
    words_.publish(*position, size);
    return ErrorCode::ok;
  }

  /// Counts samples as lost, as safely as `push`. Returns `cause`.
  ErrorCode lose(std::int64_t count, ErrorCode cause) noexcept {
    words_.nr_lost().fetch_add(magnitude(count), std::memory_order_relaxed);
    return cause;
  }

  /// Adds the samples, and gives its evlist the count of lost
  /// ones. One thread may drain at a time. It stops before a push that has not ended. A sample that the evsel
  /// refuses counts as lost, and the first such error is returned at the end. If it throws, the rest stay.
  Status drain(Evsel& evsel);

 private:
  /// It follows a record's size. Then come the addresses or ids, the stamps and the `comm`.
  struct Head {
    std::int64_t count, period;
    std::uint64_t time;
    InternedId stack_id, context_id;
    std::int32_t pid, tid, cpu;
    std::uint32_t comm_size, depth;
    Mode mode;
    bool has_call_sites, has_frame_ids;
    std::int8_t nr_stamps;  // -1 if nobody has looked.
  };
  static constexpr std::size_t kWord = sizeof(std::uint64_t), kHeadWords = 1 + sizeof(Head) / kWord;
  static constexpr std::size_t kMostStamps = 16, kStampWords = sizeof(detail::CodeStamp) / kWord;

  static constexpr std::size_t kWordsAtOnce = 2048;

  class Records;

  detail::WordRing words_;
  std::vector<std::uint64_t> records_;  // Those that are being drained.
};

}  // namespace PERFHIST_NAMESPACE

#ifndef PERFHIST_COMPILED
#include "perfhist/impl/ring.ipp"
#endif
