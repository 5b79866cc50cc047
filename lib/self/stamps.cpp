#include "self/stamps.hpp"

#include <unistd.h>

#include <algorithm>

#include "perfhist/detail/store/code_follower.hpp"
#include "self/loaded_code.hpp"
#include "self/memory.hpp"

namespace PERFHIST_NAMESPACE::self {
namespace {

// A plugin that finds no room counts as code that the loader does not know, and so gets no name.
int stamp(std::int32_t pid, std::span<const std::uint64_t> addresses,
          std::span<detail::CodeStamp> room) noexcept {
  if (pid != 0 && pid != getpid()) return -1;
  const KeptErrno kept;
  CodeFinder finder;
  std::size_t count = 0;
  for (const std::uint64_t address : addresses) {
    if (address > INT64_MAX) continue;  // The kernel's, or a marker.
    const LoadedCode& code = finder.find(address);
    if (code.mark != 0 && count < room.size() &&
        std::ranges::count(room.first(count), code.mark, &detail::CodeStamp::mark) == 0)
      room[count++] = {code.mark, code.start, code.end};
  }
  return static_cast<int>(count);
}

}  // namespace

void stamp_pushed_samples() {
  if (detail::stamp_own_code.load(std::memory_order_relaxed) == nullptr) detail::stamp_own_code = stamp;
}

}  // namespace PERFHIST_NAMESPACE::self
