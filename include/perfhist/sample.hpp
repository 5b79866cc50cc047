#pragma once
// What a host hands to an evlist.
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "perfhist/namespace.hpp"

namespace PERFHIST_NAMESPACE {

/// The most frames in one stack.
inline constexpr std::size_t kMaxStackDepth = 65535;
/// The most bytes in one name, path or label.
inline constexpr std::size_t kMaxNameLength = std::size_t{1} << 20;
/// The most labels on one sample.
inline constexpr std::size_t kMaxLabels = 1024;
/// The most branches in one branch stack.
inline constexpr std::size_t kMaxBranches = 1024;
/// The index of no entry or node.
inline constexpr std::uint32_t kNone = UINT32_MAX;

/// What the CPU was running.
enum class Mode : std::uint8_t { user, kernel, hypervisor, guest_kernel, guest_user, unknown };

/// What a thread was doing. A sample says so with the label "state", whose text is one of these names.
enum class ThreadState : std::uint8_t {
  running,
  blocked,    ///< It gave up the CPU to wait. With no wake-ups, this lasts until it runs again.
  preempted,  ///< It waited for a CPU: it lost its own, or was woken and did not run yet.
  unknown,    ///< No record tells.
};

/// What ended a wait. A blocked span says so with the label "waker": the number is a thread's id, and the
/// text is one of the other names.
enum class Waker : std::uint8_t {
  unknown,  ///< It was not recorded.
  thread,
  timer,
  device,
  interrupt,  ///< That of a timer or of a device.
  none,       ///< The wait outlasted the recording.
};

constexpr std::uint64_t magnitude(std::int64_t value) {
  return value < 0 ? 0 - static_cast<std::uint64_t>(value) : static_cast<std::uint64_t>(value);
}

/// A number of samples and their total period. Either may be negative. An evsel refuses a sample that
/// could overflow a sum of its rows, so sums within one evsel need no check.
struct Weight {
  std::int64_t count = 0;
  std::int64_t period = 0;

  Weight& operator+=(const Weight& other) {
    count += other.count;
    period += other.period;
    return *this;
  }
  friend Weight operator+(Weight a, const Weight& b) { return a += b; }
  friend Weight operator-(const Weight& a, const Weight& b) {
    return {a.count - b.count, a.period - b.period};
  }
  bool operator==(const Weight&) const = default;
};

/// A count or period in units of 1/`scale`, as a decayed evlist has them, rounded to whole units.
constexpr std::int64_t unscaled(std::int64_t value, std::int64_t scale) {
  return scale == 1 ? value : value / scale + 2 * (value % scale) / scale;
}

constexpr Weight unscaled(const Weight& weight, std::int64_t scale) {
  return {unscaled(weight.count, scale), unscaled(weight.period, scale)};
}

/// A place in a program, as an input or a result. An input with no `function` is resolved from its
/// `address`; a result with none could not be. In a result, all texts end in a NUL.
struct Frame {
  std::string_view function = "";
  std::string_view file = "";
  std::string_view dso = "";        ///< A path as an input; as a result, the name that perf shows.
  std::uint64_t address = 0;        ///< An offset in `dso`. With no `dso`, a run-time address.
  std::uint64_t symbol_offset = 0;  ///< Results only: `address` less the function's start.
  std::uint32_t line = 0;
  Mode mode = Mode::user;
  bool inlined = false;  ///< Inlined into the frame that calls it.
  /// Results only: the whole path of the source file that tells this frame from others, if one does.
  std::string_view path = "";

  bool operator==(const Frame&) const = default;
};

/// A tag on a sample: `text`, or else `number`.
struct Label {
  std::string_view key = {};
  std::optional<std::string_view> text = {};
  std::int64_t number = 0;
};

/// Who was running. An id or CPU of -1 is unknown.
struct Context {
  std::string_view comm = {};
  std::int32_t pid = 0;
  std::int32_t tid = 0;
  std::int32_t cpu = 0;
  Mode mode = Mode::user;
  std::span<const Label> labels = {};
};

/// A taken branch. Each end is looked up in the process's maps, and then in the kernel's.
struct Branch {
  /// Bits of `flags`.
  static constexpr std::uint32_t kMispredicted = 1, kPredicted = 2, kInTransaction = 4, kAbort = 8;

  std::uint64_t from = 0;
  std::uint64_t to = 0;
  std::uint32_t cycles = 0;  ///< Since the branch before it; 0 if unknown.
  std::uint8_t flags = 0;
  std::uint8_t type = 0;  ///< PERF_BR_* of linux/perf_event.h, from 0 (unknown) to 15.
};

/// A stack, frame or context that an evlist holds for a host. It is never 0, and cannot dangle: one that was
/// released, or is another evlist's, is an error.
enum class InternedId : std::uint64_t {};

namespace detail {

class Maps;
struct CodeStamp;
enum class LocationId : std::uint32_t;

/// What the library's own readers know of a sample. Locations last until the evlist next decays or is reset.
struct ReaderHints {
  std::span<const LocationId> chain = {};  ///< Leaf first.
  LocationId leaf{kNone};                  ///< The sample's own location, if not the chain's first.
  /// The sample is a negative record of a file. Debits get rows of their own, so that they never cancel a
  /// credit, and the base of shares is the same whichever dimensions are kept.
  bool is_debit = false;
  /// The process's and the kernel's maps as they were at the sample's time, in place of the evlist's.
  const Maps* maps = nullptr;
  const Maps* kernel_maps = nullptr;
  const std::span<const CodeStamp>* stamps =
      nullptr;                       ///< The plugins that it was in, if a ring has noted them.
  bool has_user_call_sites = false;  ///< As `Sample::has_call_sites`, but only for the user frames.
};

}  // namespace detail

/// Samples with one stack. Give `addresses`, `frames` or `frame_ids`, leaf first; with none of them, and no
/// `ip`, the samples count as `[unknown]`.
struct Sample {
  Weight weight{1, 1};
  std::uint64_t time = 0;  ///< In nanoseconds, on any one clock.
  Context context = {};
  /// Run-time addresses in the context's mode. perf's PERF_CONTEXT_* markers switch the mode. The address
  /// after a marker is no return address, so repeating the mode's marker marks an interrupted frame.
  std::span<const std::uint64_t> addresses = {};
  std::span<const Frame> frames = {};
  /// The sampled address, if it is given apart from the chain. `addresses` then start in user mode, as the
  /// kernel's do.
  std::optional<std::uint64_t> ip = {};
  std::span<const Branch> branches = {};  ///< Newest first. Slots from 0 to 0 are passed over.
  bool has_all_branches = true;           ///< If only some kinds were recorded, no block's start is known.
  InternedId stack_id{};              ///< From `Evlist::intern_stack`, in place of addresses, frames and ip.
  InternedId context_id{};            ///< From `Evlist::intern_context`, in place of `context`.
  detail::ReaderHints internal = {};  ///< Not for hosts.
  /// Callers' addresses are looked up as they are: they lie in their calls, or are the host's own ids. If
  /// not, they are return addresses, which are looked up one byte earlier.
  bool has_call_sites = false;
  std::span<const InternedId> frame_ids = {};  ///< From `Evlist::intern_frame`.

  std::size_t depth() const {
    return addresses.size() + frames.size() + frame_ids.size() + internal.chain.size();
  }
  bool has_callchain() const {
    return depth() > (ip || internal.leaf != detail::LocationId{kNone} ? 0U : 1U);
  }
};

/// Dimensions of a sample, as bits. Dropping one that no view needs makes adding faster and rows fewer.
namespace dimension {
inline constexpr std::uint32_t comm = 1;
inline constexpr std::uint32_t thread = 2;  ///< pid and tid
inline constexpr std::uint32_t cpu = 4;
inline constexpr std::uint32_t labels = 8;
inline constexpr std::uint32_t callchain = 16;  ///< Every frame but the leaf.
inline constexpr std::uint32_t time = 32;       ///< Kept only if there is a time quantum.
// The tables that come from branch stacks.
inline constexpr std::uint32_t branches = 64;
inline constexpr std::uint32_t histories = 128;
inline constexpr std::uint32_t blocks = 256;
inline constexpr std::uint32_t distributions = 512;  ///< Kept only if the options ask for them.
inline constexpr std::uint32_t time_log = 1024;      ///< Likewise.
}  // namespace dimension

}  // namespace PERFHIST_NAMESPACE
