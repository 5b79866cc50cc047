#pragma once
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "perfhist/sample.hpp"

namespace PERFHIST_NAMESPACE::read::trace {

/// A sample's stack, kept until it is known for how long it stood.
struct HeldStack {
  std::uint64_t ip = 0;
  Mode mode = Mode::user;
  bool has_user_call_sites = false;
  std::vector<std::uint64_t> addresses = {};
  std::optional<std::uint64_t> awaits = {};  ///< The serial of its sample, until its user frames come.

  auto operator<=>(const HeldStack&) const = default;
};

/// Something that a recording says of a thread at one moment.
struct Sighting {
  enum class Kind : std::uint8_t {
    sample,        ///< It was running, with `stack`.
    switch_stack,  ///< It is about to switch out, with `stack`. `other` is its outer id, if known.
    in,
    blocked,
    preempted,
    fork,  ///< The thread `other` made it.
    exec,
    exit,         ///< The process `other` is its parent.
    loss,         ///< Records of any thread were lost before this moment.
    wakeup,       ///< The thread `other` woke it.
    soft_wakeup,  ///< A soft interrupt with `stack` did, on top of `other`.
    hard_wakeup,  ///< A hard interrupt did.
  };

  bool is_wakeup() const { return kind >= Kind::wakeup; }

  std::uint64_t time = 0;
  std::uint64_t serial = 0;  ///< Its place in the recording.
  std::int32_t pid = -1, tid = -1, cpu = -1, other = -1;
  Kind kind = Kind::sample;
  bool has_outer_id = false;  ///< `tid` is of the outermost pid namespace, and there is no `pid` yet.
  std::uint64_t reach = 0;    ///< For a sample: the most running time that it can stand for.
  std::shared_ptr<const HeldStack> stack = {};
};

}  // namespace PERFHIST_NAMESPACE::read::trace
