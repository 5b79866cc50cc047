#include "live/sampler.hpp"

#include <fmt/core.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>

#include <algorithm>
#include <ctime>
#include <perfhist/proc.hpp>
#include <set>

#include "live/proc.hpp"

namespace cli::live {
namespace {

constexpr int kSelf = 0, kAny = -1;

/// perf's mask of the registers that unwinding needs, or 0 where stacks are not unwound.
#if defined(__x86_64__)
constexpr std::uint64_t kUnwindRegisters = 0xff01ff, kLinkRegister = 0;
#elif defined(__aarch64__)
constexpr std::uint64_t kUnwindRegisters = 0x1ffffffff, kLinkRegister = std::uint64_t{1} << 30;
#else
constexpr std::uint64_t kUnwindRegisters = 0, kLinkRegister = 0;
#endif

/// Returns 0 or the errno.
int open_event(perf_event_attr attr, int tid, int cpu, Descriptor& event) {
  const long fd = syscall(SYS_perf_event_open, &attr, tid, cpu, -1, PERF_FLAG_FD_CLOEXEC);
  if (fd < 0) return errno;
  event = Descriptor(fd);
  return 0;
}

bool is_forbidden(int cause) { return cause == EACCES || cause == EPERM; }

[[noreturn]] void refuse(int cause, int tid, const std::string& target) {
  if (cause == EMFILE) fail(cause, "cannot sample " + target + "; raise `ulimit -n`, or use -a");
  if (!is_forbidden(cause)) fail(cause, "cannot sample " + target + ": perf_event_open");
  const char* other_cause = tid > 0 ? "Another user's process also takes CAP_SYS_PTRACE"
                                    : "A container must also allow perf_event_open";
  throw std::runtime_error(
      fmt::format("not allowed to sample {}: perf_event_paranoid is {}. Run as root or with CAP_PERFMON, or "
                  "allow it with "
                  "`sysctl kernel.perf_event_paranoid={}`. {}",
                  target, kernel_setting("perf_event_paranoid"), tid == kAny ? 0 : 2, other_cause));
}

std::uint64_t allowed_frequency(std::uint64_t wanted) {
  const std::uint64_t most = std::strtoull(kernel_setting("perf_event_max_sample_rate").c_str(), nullptr, 10);
  return most == 0 ? wanted : std::min(wanted, most);
}

void raise_descriptor_limit() {
  rlimit limit{};
  if (getrlimit(RLIMIT_NOFILE, &limit) != 0) return;
  limit.rlim_cur = limit.rlim_max;
  setrlimit(RLIMIT_NOFILE, &limit);
}

}  // namespace

Sampler::Sampler(const LiveSettings& options) {
  attr_.size = sizeof attr_;
  attr_.sample_type = kSampleType;
  if (options.callchains) attr_.sample_type |= PERF_SAMPLE_CALLCHAIN;
  if (options.callchains && options.stack_size != 0) {
    if (kUnwindRegisters == 0)
      throw std::runtime_error("only x86-64 and AArch64 stacks are unwound; use -g fp");
    attr_.sample_type |= PERF_SAMPLE_STACK_USER;
    attr_.sample_regs_user = kUnwindRegisters;
    attr_.sample_stack_user = options.stack_size;
    attr_.exclude_callchain_user = true;
  } else if (options.callchains) {
    attr_.sample_regs_user = kLinkRegister;
  }
  if (attr_.sample_regs_user != 0) attr_.sample_type |= PERF_SAMPLE_REGS_USER;
  attr_.use_clockid = true;
  attr_.clockid = CLOCK_MONOTONIC;  // That of jitdumps.
  attr_.sample_freq = allowed_frequency(options.frequency);
  attr_.wakeup_watermark = RingBuffer::kDataSize / 4;
  attr_.freq = attr_.watermark = attr_.sample_id_all = attr_.disabled = true;
  attr_.mmap = attr_.mmap2 = attr_.comm = attr_.comm_exec = attr_.task = true;
  // `build_id` must stay off. The kernel would mark other tools' mappings as having one, which crashes perf.
  attr_.inherit = !options.all_cpus;
  choose_event();
}

void Sampler::choose_event() {
  int cause = 0;
  for (const bool has_pmu : {true, false}) {
    attr_.type = has_pmu ? PERF_TYPE_HARDWARE : PERF_TYPE_SOFTWARE;
    attr_.config = has_pmu ? std::uint64_t{PERF_COUNT_HW_CPU_CYCLES} : std::uint64_t{PERF_COUNT_SW_CPU_CLOCK};
    attr_.exclude_idle = !has_pmu;  // A halted CPU counts no cycles, and some PMUs refuse the flag.
    for (const bool user_only : {false, true}) {
      attr_.exclude_kernel = attr_.exclude_hv = user_only;
      Descriptor trial;
      cause = open_event(attr_, kSelf, kAny, trial);
      if (cause == 0) return;
      if (!is_forbidden(cause)) break;
    }
  }
  refuse(cause, kSelf, "any process");
}

void Sampler::follow_all_cpus() { follow(attr_, kAny, "all CPUs"); }

void Sampler::follow_process(int pid) {
  // A thread that is not yet followed may start another, so repeat until no new thread appears. The passes
  // are limited: by the last one, new threads inherit the events from followed threads.
  constexpr int kMostPasses = 8;
  raise_descriptor_limit();
  const std::string target = fmt::format("process {}", pid);
  std::set<int> followed;
  for (int pass = 0; pass < kMostPasses; ++pass) {
    const std::size_t before = followed.size();
    for (const int tid : perfhist::proc::threads_of(pid)) {
      if (followed.insert(tid).second) follow(attr_, tid, target);
    }
    if (followed.size() == before) break;
  }
  // /proc may be mounted so as to hide the process. The kernel then says why it cannot be sampled.
  if (followed.empty()) follow(attr_, pid, target);
}

void Sampler::follow_from_exec(int pid) {
  perf_event_attr attr = attr_;
  attr.enable_on_exec = true;
  follow(attr, pid, "the command");
}

bool Sampler::follow_kernel_symbols() {
  // A task's event hears only of what that task loads, so this takes an event on each CPU.
  perf_event_attr attr{};
  attr.size = sizeof attr;
  attr.type = PERF_TYPE_SOFTWARE;
  attr.config = PERF_COUNT_SW_DUMMY;
  attr.sample_type = kSampleType;
  attr.clockid = attr_.clockid;
  attr.use_clockid = attr.sample_id_all = attr.ksymbol = attr.disabled = true;
  attr.watermark = true;
  attr.wakeup_watermark = attr_.wakeup_watermark;
  if (Descriptor trial; open_event(attr, kAny, sched_getcpu(), trial) != 0) return false;
  follow(attr, kAny, "the kernel's symbols");
  return true;
}

void Sampler::follow(const perf_event_attr& attr, int tid, const std::string& target) {
  const long nr_cpus = sysconf(_SC_NPROCESSORS_CONF);
  for (int cpu = 0; cpu < nr_cpus; ++cpu) {
    Descriptor event;
    const int cause = open_event(attr, tid, cpu, event);
    if (cause == ESRCH) return;     // The thread has exited.
    if (cause == ENODEV) continue;  // The CPU is offline.
    if (cause != 0) refuse(cause, tid, target);

    const auto [buffer, is_new] = buffer_of_cpu_.try_emplace(cpu, event.get());
    if ((!is_new && ioctl(event.get(), PERF_EVENT_IOC_SET_OUTPUT, buffer->second.event()) != 0) ||
        (!attr.enable_on_exec && ioctl(event.get(), PERF_EVENT_IOC_ENABLE, 0) != 0)) {
      refuse(errno, tid, target);
    }
    events_.push_back(std::move(event));
  }
}

std::vector<int> Sampler::buffer_descriptors() const {
  std::vector<int> descriptors;
  descriptors.reserve(buffer_of_cpu_.size());
  for (const auto& [cpu, buffer] : buffer_of_cpu_) descriptors.push_back(buffer.event());
  return descriptors;
}

void Sampler::drain(RecordStream& stream) {
  for (auto& [cpu, buffer] : buffer_of_cpu_) buffer.drain(stream);
}

}  // namespace cli::live
