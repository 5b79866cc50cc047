// Single-steps optimised C and C++, and unwinds at each instruction. The truth is a shadow stack, which
// follows the calls and returns that the processor makes.
#include <dlfcn.h>
#include <perfhist/perfhist.h>
#include <ucontext.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <map>
#include <numeric>
#include <string>
#include <vector>

#if defined(__x86_64__)
namespace {

struct Call {
  std::uint64_t site, stack;  // `stack` is where its return address is.
};

std::array<Call, 256> shadow;
std::array<std::uint64_t, 256> outer;  // The callers of the function that sets the trap flag.
std::size_t depth, nr_outer;
std::uint64_t last_address, last_stack;
long nr_steps, nr_wrong;

void on_step(int /*number*/, siginfo_t* /*info*/, void* interrupted) {
  const greg_t* registers = static_cast<ucontext_t*>(interrupted)->uc_mcontext.gregs;
  const auto address = static_cast<std::uint64_t>(registers[REG_RIP]),
             stack = static_cast<std::uint64_t>(registers[REG_RSP]);
  const std::uint64_t top =
      *reinterpret_cast<const std::uint64_t*>(stack);  // NOLINT(performance-no-int-to-ptr)
  while (depth > 0 && stack > shadow[depth - 1].stack) --depth;
  // A call pushes the address that follows it, and goes elsewhere.
  if (stack == last_stack - 8 && top - last_address - 2 < 7 && top != address)
    shadow[depth++] = {top - 1, stack};
  last_address = address;
  last_stack = stack;

  std::array<std::uint64_t, 256> expected{address}, found{}, from_here{};
  for (std::size_t index = 0; index < depth; ++index) expected[depth - index] = shadow[index].site;
  std::copy_n(outer.begin(), nr_outer, expected.begin() + depth + 1);
  ph_sample sample{.sz = sizeof sample}, crossing{.sz = sizeof crossing};
  const int status = ph_sample__unwind(&sample, interrupted, found.data(), found.size());
  // From here the stack also has this handler and the signal's trampoline.
  const bool is_right = status == PH_OK && sample.depth == 1 + depth + nr_outer && found == expected &&
                        ph_sample__unwind(&crossing, nullptr, from_here.data(), from_here.size()) == PH_OK &&
                        crossing.depth == sample.depth + 2 &&
                        std::equal(from_here.begin() + 2, from_here.end(), expected.begin());
  ++nr_steps;
  if (Dl_info place{};
      !is_right && ++nr_wrong < 10 && dladdr(reinterpret_cast<void*>(address), &place) != 0) {  // NOLINT
    std::printf("%s+%lx: status %d, %zu and %zu frames for %zu\n", place.dli_fname,
                address - reinterpret_cast<std::uint64_t>(place.dli_fbase), status, sample.depth,
                crossing.depth, 1 + depth + nr_outer);
  }
}

[[gnu::noinline]] long with_odd_frames(long count) {
  alignas(64) volatile char aligned[64] = {1};
  auto* sized = static_cast<volatile char*>(__builtin_alloca(static_cast<std::size_t>(count) + 1));
  sized[0] = aligned[0];
  return count > 0 ? with_odd_frames(count - 1) + sized[0] : std::strtol("3", nullptr, 10);
}

[[gnu::noinline]] long work(long (*plugin)(long (*)(long), long)) {
  std::map<std::string, double> table;
  std::vector<int> numbers(40);
  std::iota(numbers.rbegin(), numbers.rend(), 0);
  std::qsort(numbers.data(), numbers.size(), sizeof(int), [](const void* a, const void* b) {
    return *static_cast<const int*>(a) - *static_cast<const int*>(b);
  });
  for (const int number : numbers) {
    std::array<char, 64> text{};
    std::snprintf(text.data(), text.size(), "a key that needs the heap: %.3f", number / 7.0);
    table[text.data()] += number;
  }
  return static_cast<long>(table.size()) + plugin(with_odd_frames, 3);
}

// For an illegal instruction of two bytes, which it passes over.
void toggle_stepping(int /*number*/, siginfo_t* /*info*/, void* interrupted) {
  constexpr greg_t kTrapFlag = 0x100;
  static_cast<ucontext_t*>(interrupted)->uc_mcontext.gregs[REG_EFL] ^= kTrapFlag;
  static_cast<ucontext_t*>(interrupted)->uc_mcontext.gregs[REG_RIP] += 2;
}

[[gnu::noinline]] long step_through(long (*plugin)(long (*)(long), long)) {
  ph_sample sample{.sz = sizeof sample};
  if (ph_sample__unwind(&sample, nullptr, outer.data(), outer.size()) != PH_OK ||
      outer[1] != reinterpret_cast<std::uint64_t>(__builtin_return_address(0)) - 1)
    return -1;
  nr_outer = sample.depth - 1;
  std::copy_n(outer.begin() + 1, nr_outer, outer.begin());
  asm volatile("ud2" ::: "memory");
  const long result = work(plugin);
  asm volatile("ud2" ::: "memory");
  return result;
}

}  // namespace

int main() {
  struct sigaction action = {};
  action.sa_flags = SA_SIGINFO;
  action.sa_sigaction = on_step;
  sigaction(SIGTRAP, &action, nullptr);
  action.sa_sigaction = toggle_stepping;
  sigaction(SIGILL, &action, nullptr);
  long sum = 0;
  for (const auto& [path, name] : {std::pair(ALPHA, "alpha"), {OMEGA, "omega"}}) {
    void* plugin = dlopen(path, RTLD_LAZY);
    sum += step_through(reinterpret_cast<long (*)(long (*)(long), long)>(dlsym(plugin, name)));
    dlclose(plugin);
  }
  std::printf("%ld steps, %ld wrong\n", nr_steps, nr_wrong);
  return sum == 2L * (40 + 7 + 3 + 1) && nr_steps > 10000 && nr_wrong == 0 ? 0 : 1;
}
#else
int main() { return 77; }
#endif
