#pragma once
// Part of perfhist::io, not of the header-only core. What /proc says of the tasks that are running, for a
// host that attaches to them. A task may exit at any moment, or be hidden from the caller: a list or a name
// is then empty. A `pid` of 0 is this process.
#include <compare>
#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "perfhist/mapping.hpp"
#include "perfhist/status.hpp"

namespace PERFHIST_NAMESPACE::proc {

std::vector<std::int32_t> processes();
std::vector<std::int32_t> threads_of(std::int32_t pid);
std::vector<std::int32_t> children_of(std::int32_t pid);

/// The name of a thread.
std::string comm_of(std::int32_t pid, std::int32_t tid);

/// The mapping's path lasts for one call.
using MappingVisitor = std::function<void(const Mapping&)>;

/// Visits the code that a process has mapped, by address, each with its file's device and inode. The path of
/// anonymous memory is empty. Fails if the process has ended or is hidden.
Status for_each_mapping(std::int32_t pid, const MappingVisitor& visit);

/// The kernel, as the upper half of the address space. Where addresses are hidden, its `file_offset` is 0.
Mapping kernel_mapping();

/// A kernel module, or a function of a BPF program.
struct KernelCode {
  std::uint64_t start = 0;
  std::uint64_t end = 0;      ///< Exclusive.
  std::string name = {};      ///< `[snd_hda]`, or the function's, as /proc/kallsyms has it.
  std::string build_id = {};  ///< A module's, in hex, or empty.

  bool is_module() const { return name.starts_with('['); }
  auto operator<=>(const KernelCode&) const = default;
};

/// Follows the code that the kernel loads and unloads. Code whose address is hidden is left out. So are BPF
/// programs, without CAP_SYS_ADMIN or under a seccomp filter.
class KernelWatcher {
 public:
  /// Apply `unloaded` first. No two ranges of a list overlap.
  struct Changes {
    std::vector<KernelCode> unloaded, loaded;
  };

  /// What has changed since the last call. The first gives all that is loaded.
  Changes poll();

 private:
  std::vector<KernelCode> code_;                               // By address.
  std::map<std::string, std::string> build_ids_;               // By what tells a module's loads apart.
  std::map<std::uint32_t, std::vector<KernelCode>> programs_;  // By id.
};

}  // namespace PERFHIST_NAMESPACE::proc
