#include "self/memory.hpp"

#include <pthread.h>
#include <sys/auxv.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <ctime>

#include "self/seq_slot.hpp"

namespace PERFHIST_NAMESPACE::self {
namespace {

/// No page is smaller.
constexpr std::uint64_t kPage = 4096;

/// The id of a thread's clock holds the thread's id, and the C library knows it with no system call.
int own_tid() {
  clockid_t clock = 0;
  pthread_getcpuclockid(pthread_self(), &clock);
  return ~(clock >> 3);
}

/// The kernel reads a new mask of signals before it refuses the unknown way to apply it.
bool is_readable(std::uint64_t address) {
  return address >= kPage && syscall(SYS_rt_sigprocmask, ~0, address & ~std::uint64_t{7}, nullptr, 8) != 0 &&
         errno == EINVAL;
}

__attribute__((no_sanitize("address", "thread"))) bool copy_from_page(std::uint64_t address,
                                                                      std::span<char> buffer) {
  static std::atomic<bool> is_refused = false;
  auto* const bytes = reinterpret_cast<char*>(address);  // NOLINT(performance-no-int-to-ptr)
  if (!is_refused.load(std::memory_order_relaxed)) {
    const iovec to{buffer.data(), buffer.size()}, from{bytes, buffer.size()};
    if (syscall(SYS_process_vm_readv, own_tid(), &to, 1, &from, 1, 0) >= 0) return true;
    if (errno == EFAULT) return false;
    is_refused.store(errno == ENOSYS || errno == EPERM, std::memory_order_relaxed);
  }
  // Under an emulator or a filter of system calls, only an unmapping between these two steps can fault.
  if (!is_readable(address)) return false;
  for (std::size_t index = 0; index < buffer.size(); ++index)
    buffer[index] = static_cast<volatile char*>(bytes)[index];
  return true;
}

/// The part of a thread's stack that has been found readable.
struct KnownStack {
  std::uint64_t thread = 0, tid = 0;
  std::uint64_t start = 0, end = 0;
  std::uint64_t limit = 0;  ///< It starts no lower.
};

std::array<SeqSlot<KnownStack>, 1024> known_stacks;

/// Where the block starts that the C library has for a thread's stack, or 0. What is readable below that may
/// be anyone's, if there is no guard page. The thread's descriptor is near its end, and has its start and its
/// size side by side.
std::uint64_t start_of_stack_block(std::uint64_t descriptor) {
  std::array<std::uint64_t, 33> words{};
  for (std::uint64_t offset = 0; offset < kPage; offset += sizeof words - sizeof words[0]) {
    const std::size_t size =
        copy_memory(descriptor + offset, {reinterpret_cast<char*>(&words), sizeof words});
    for (std::size_t index = 1; index < size / sizeof words[0]; ++index) {
      const std::uint64_t start = words[index - 1], length = words[index];
      if (start > length && start < descriptor - kPage && start + length - descriptor - 1 < 256 * kPage)
        return start;
    }
  }
  return 0;
}

// The first thread's stack ends with what the kernel put there, and another's with its descriptor.
[[gnu::noinline]] std::uint64_t explore_stack(std::uint64_t address, KnownStack stack,
                                              SeqSlot<KnownStack>& slot) {
  constexpr std::uint64_t kDeepest = std::uint64_t{256} << 20;
  if (stack.end == 0) {
    stack.limit = start_of_stack_block(stack.thread);
    const bool is_first = stack.limit == 0 && static_cast<int>(stack.tid) == getpid();
    stack.end = is_first ? getauxval(AT_RANDOM) : stack.thread;
    stack.start = stack.end / kPage * kPage;
    if (stack.limit == 0) stack.limit = is_first ? stack.end - kDeepest : stack.start;
  }
  while (address < stack.start && address >= stack.limit) {
    if (is_readable(stack.start - 1)) {
      stack.start = std::max((stack.start - 1) / kPage * kPage, stack.limit);
    } else {
      stack.limit = stack.start;
    }
  }
  slot.store(stack);
  return stack.start <= address && address < stack.end ? stack.end : 0;
}

}  // namespace

std::size_t copy_memory(std::uint64_t address, std::span<char> buffer) {
  std::size_t done = 0;
  while (done < buffer.size()) {
    const std::size_t size = std::min<std::uint64_t>(buffer.size() - done, kPage - (address + done) % kPage);
    if (!copy_from_page(address + done, buffer.subspan(done, size))) break;
    done += size;
  }
  return done;
}

// It is no thread-local variable, as the first use of one may allocate.
std::uint64_t end_of_own_stack(std::uint64_t address) {
  const auto thread = static_cast<std::uint64_t>(pthread_self()), tid = static_cast<std::uint64_t>(own_tid());
  SeqSlot<KnownStack>& slot = known_stacks[tid % known_stacks.size()];
  KnownStack stack;
  if (!slot.load(stack) || stack.thread != thread || stack.tid != tid) stack = {thread, tid};
  if (stack.start <= address && address < stack.end) [[likely]]
    return stack.end;
  return explore_stack(address, stack, slot);
}

}  // namespace PERFHIST_NAMESPACE::self
