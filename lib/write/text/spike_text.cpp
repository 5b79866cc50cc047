#include "write/text/spike_text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "write/base/printable.hpp"
#include "write/text/names.hpp"

namespace PERFHIST_NAMESPACE::write {
namespace {

/// Leaf first. A bare address tells nothing. Nor do the kernel's frames of a wait, but for the first one
/// outside the scheduler.
std::vector<std::size_t> telling_frames(const ThreadPart& thread) {
  std::vector<std::size_t> found;
  bool has_kernel_frame = thread.state == ThreadState::preempted;
  for (std::size_t at = 0; at < thread.path.size(); ++at) {
    const Frame& frame = thread.path[at];
    const bool is_of_wait =
        thread.state != ThreadState::running && frame.mode == Mode::kernel && at < thread.cause;
    const bool is_dull =
        frame.function.empty() || (is_of_wait && (frame.function.find("sched") != std::string_view::npos ||
                                                  std::exchange(has_kernel_frame, true)));
    if (!is_dull || at == thread.cause) found.push_back(at);
  }
  return found;
}

/// With the function that it called to wait.
std::string place_text(const ThreadPart& thread) {
  std::string text = short_name(cause_of(thread));
  if (thread.state != ThreadState::blocked || thread.cause == 0 || thread.cause == kNone) return text;
  const Frame& callee = thread.path[thread.cause - 1];
  return callee.function.empty() || callee.mode == Mode::kernel ? text
                                                                : text + " > " + short_name(callee.function);
}

std::string waiters_text(const Spike& spike) {
  const std::size_t count = spike.threads.size();
  const auto nr_alike = static_cast<std::size_t>(std::ranges::count(
      spike.threads, cause_of(spike), [](const ThreadPart& each) { return cause_of(each); }));
  const bool have_one_name =
      std::ranges::all_of(spike.threads, [&](const ThreadPart& each) { return each.comm == spike.comm; });
  const std::string who = count == 1      ? thread_text(spike.comm, spike.tid)
                          : have_one_name ? fmt::format("{} {} threads", count, printable(spike.comm))
                                          : fmt::format("{} threads", count);
  return fmt::format("{} blocked{} in {}", who, nr_alike < count ? fmt::format(", {} of them", nr_alike) : "",
                     short_name(cause_of(spike)));
}

}  // namespace

std::string thread_text(std::string_view comm, std::int32_t tid) {
  return tid >= 0        ? fmt::format("{} ({})", printable(comm), tid)
         : !comm.empty() ? printable(comm)
                         : "all threads";
}

std::string path_text(const ThreadPart& thread) {
  constexpr std::size_t kAround = 4, kInnermost = 6;
  const std::vector<std::size_t> frames = telling_frames(thread);
  const auto cause = static_cast<std::size_t>(std::ranges::find(frames, thread.cause) - frames.begin());
  std::string text;
  ShortNames names;
  bool is_in_gap = false;
  for (std::size_t at = frames.size(); at-- > 0;) {
    const bool is_shown = at < kInnermost || (at + kAround >= cause && at <= cause + kAround);
    if (is_shown) append_frame(text, thread.path[frames[at]], FrameKey::function, &names);
    if (is_shown || !is_in_gap) text.append(is_shown ? "" : "...").append(at > 0 ? " > " : "");
    is_in_gap = !is_shown;
  }
  return text;
}

std::string waker_text(const ThreadPart& waker) {
  return fmt::format("{}woken by {}, {}", waker.is_guess ? "probably " : "",
                     thread_text(waker.comm, waker.tid),
                     waker.state == ThreadState::unknown
                         ? "whose state is unknown"
                         : fmt::format("which was {} in {}", name_of(waker.state), place_text(waker)));
}

std::string ending_text(Waker ending) {
  // By `Waker`.
  constexpr std::array kEndings = {"until a wake-up that was not recorded",
                                   "",
                                   "until a timer",
                                   "until a device",
                                   "until an interrupt",
                                   "and never woken"};
  return kEndings.at(static_cast<std::size_t>(ending));
}

std::string chain_text(const Spike& spike) {
  if (spike.wakers.empty() && !spike.ending) return {};
  std::string text = waiters_text(spike);
  for (const ThreadPart& waker : spike.wakers) text += ", " + waker_text(waker);
  return spike.ending ? text + ", " + ending_text(*spike.ending) : text;
}

}  // namespace PERFHIST_NAMESPACE::write
