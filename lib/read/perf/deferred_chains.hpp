// From Linux 6.19 a sample's chain may end in a cookie. Its user frames come in a record of their own, when
// the thread returns from the kernel.
#pragma once
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "read/base/core.hpp"
#include "read/records/record.hpp"

namespace PERFHIST_NAMESPACE::read::perf {

inline std::optional<std::uint64_t> cookie_of(std::string_view callchain, bool swapped) {
  if (callchain.size() < 16) return std::nullopt;
  Cursor tail({callchain.data() + callchain.size() - 16, 16}, swapped);
  return tail.u64() == kDeferredMarker ? std::optional(tail.u64()) : std::nullopt;
}

/// The user frames of each thread and cookie. A thread of -1 stands for any.
class DeferredChains {
 public:
  void add(std::int32_t tid, const Record& record);
  void forget(std::int32_t tid);
  /// Forgets the threads that have ended with no record. It looks only once the chains have doubled.
  void forget_ended(const std::function<bool(std::int32_t tid)>& has_ended);
  bool knows(std::int32_t tid, std::uint64_t cookie) const { return find(tid, cookie) != nullptr; }

  /// `callchain` with the frames of its cookie, if those are known. It lasts until the next call.
  std::optional<std::string_view> join(std::string_view callchain, std::int32_t tid, std::uint64_t cookie,
                                       bool swapped);

 private:
  using Frames = std::shared_ptr<const std::string>;

  /// Null if they are not known.
  const std::string* find(std::int32_t tid, std::uint64_t cookie) const;

  std::map<std::pair<std::int32_t, std::uint64_t>, Frames> known_;
  std::vector<Frames> recent_;  // By hash. Most chains repeat, and then share their bytes.
  std::string joined_;
  std::size_t nr_kept_ = 0;  // By the last look.
};

/// In a stream, the samples that wait for their user frames.
class WaitingSamples {
 public:
  void hold(std::int32_t tid, std::uint64_t cookie, const Record& record);

  /// Whether the thread's samples wait for another cookie, which then will not come.
  bool waits_for_other(std::int32_t tid, std::uint64_t cookie) const;
  bool is_full() const { return bytes_ > kMostBytes; }

  /// Calls `visit(record)` for the thread's samples, or with -1 for all, and forgets them.
  template <typename Visit>
  void release(std::int32_t tid, const Visit& visit) {
    const auto next = [&] { return tid == -1 ? by_thread_.begin() : by_thread_.find(tid); };
    while (next() != by_thread_.end()) {
      const auto taken = by_thread_.extract(next());
      for (const Held& held : taken.mapped().samples) bytes_ -= held.payload.size();
      for (const Held& held : taken.mapped().samples) {
        Record record = held.record;
        record.payload = held.payload;
        visit(record);
      }
    }
  }

 private:
  /// A thread may never return from the kernel, and a stream must not grow without bound.
  static constexpr std::size_t kMostBytes = std::size_t{64} << 20;

  struct Held {
    Record record;
    std::string payload;
  };
  struct Thread {
    std::uint64_t cookie = 0;
    std::vector<Held> samples;
  };

  std::map<std::int32_t, Thread> by_thread_;
  std::size_t bytes_ = 0;
};

}  // namespace PERFHIST_NAMESPACE::read::perf
