#include "read/perf/deferred_chains.hpp"

namespace PERFHIST_NAMESPACE::read::perf {

void DeferredChains::add(std::int32_t tid, const Record& record) {
  constexpr std::size_t kNrRecent = 4096;
  Cursor fields = record.fields();
  const std::uint64_t cookie = fields.u64();
  const std::string_view frames = fields.take(fields.u64(), 8);
  recent_.resize(kNrRecent);
  Frames& shared = recent_[hash_text(frames) % kNrRecent];
  if (!shared || *shared != frames) shared = std::make_shared<const std::string>(frames);
  known_[{tid, cookie}] = shared;
}

void DeferredChains::forget(std::int32_t tid) {
  known_.erase(known_.lower_bound({tid, 0}), known_.upper_bound({tid, UINT64_MAX}));
}

void DeferredChains::forget_ended(const std::function<bool(std::int32_t)>& has_ended) {
  constexpr std::size_t kFewest = 256;
  if (known_.size() < 2 * nr_kept_ + kFewest) return;
  std::erase_if(known_,
                [&](const auto& chain) { return chain.first.first != -1 && has_ended(chain.first.first); });
  nr_kept_ = known_.size();
}

const std::string* DeferredChains::find(std::int32_t tid, std::uint64_t cookie) const {
  auto found = known_.find({tid, cookie});
  if (found == known_.end()) found = known_.find({-1, cookie});
  return found != known_.end() ? found->second.get() : nullptr;
}

std::optional<std::string_view> DeferredChains::join(std::string_view callchain, std::int32_t tid,
                                                     std::uint64_t cookie, bool swapped) {
  const std::string* frames = find(tid, cookie);
  if (frames == nullptr) return std::nullopt;
  auto marker = std::bit_cast<std::array<char, 8>>(std::uint64_t{PERF_CONTEXT_USER});
  if (swapped) std::ranges::reverse(marker);
  return joined_.assign(callchain, 0, callchain.size() - 16)
      .append(marker.data(), marker.size())
      .append(*frames);
}

void WaitingSamples::hold(std::int32_t tid, std::uint64_t cookie, const Record& record) {
  Thread& thread = by_thread_[tid];
  thread.cookie = cookie;
  thread.samples.push_back({record, std::string(record.payload)});
  bytes_ += record.payload.size();
}

bool WaitingSamples::waits_for_other(std::int32_t tid, std::uint64_t cookie) const {
  const auto found = by_thread_.find(tid);
  return found != by_thread_.end() && found->second.cookie != cookie;
}

}  // namespace PERFHIST_NAMESPACE::read::perf
