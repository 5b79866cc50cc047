#pragma once
#include <array>
#include <span>
#include <string>
#include <string_view>

#include "report/base/handles.hpp"

namespace PERFHIST_NAMESPACE::report {

/// By enum ph_thread_state.
inline constexpr std::array<const char*, 4> kThreadStates = {"running", "blocked", "preempted", "unknown"};

class Timeline {
 public:
  Timeline(ph_evsel* evsel, const ph_timeline_opts& opts)
      : handle_(receive<ph_timeline>(ph_evsel__create_timeline, evsel, &opts)),
        info_(get<ph_timeline_info>(ph_timeline__info, handle_.get())) {}

  const ph_timeline_info& info() const { return info_; }
  ph_timeline_thread thread(std::uint32_t index) const {
    return get<ph_timeline_thread>(ph_timeline__thread, handle_.get(), index);
  }
  std::uint32_t nr_spikes() const {
    std::uint32_t count = 0;
    check(ph_timeline__find_spikes(handle_.get(), &count));
    return count;
  }
  ph_spike spike(std::uint32_t index) const {
    return get<ph_spike>(ph_timeline__spike, handle_.get(), index);
  }
  ph_frame frame(std::uint32_t spike, std::uint32_t index) const {
    return get<ph_frame>(ph_timeline__frame, handle_.get(), spike, index);
  }

  /// By enum ph_thread_state, and then by slice.
  std::array<std::span<const std::int64_t>, 4> periods(const ph_timeline_thread& thread) const {
    const std::size_t size = info_.nr_slices;
    return {
        {{thread.running, size}, {thread.blocked, size}, {thread.preempted, size}, {thread.unknown, size}}};
  }

  /// The name of the function that explains a spike, or what stands in for it.
  std::string cause(std::uint32_t index) const {
    if (spike(index).cause == PH_NONE) return "[no samples]";
    const ph_frame own = frame(index, spike(index).cause);
    return *own.function != '\0' ? own.function : "[unknown]";
  }

 private:
  std::unique_ptr<ph_timeline, Deleter<ph_timeline__delete>> handle_;
  ph_timeline_info info_;
};

}  // namespace PERFHIST_NAMESPACE::report
