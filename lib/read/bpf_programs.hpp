// The BPF programs of the running kernel. /proc/kallsyms lacks their sizes and is slow, so bpf() is asked.
#pragma once
#include <cstdint>
#include <vector>

#include "perfhist/proc.hpp"

namespace PERFHIST_NAMESPACE::read {

/// Whether this process may ask the kernel about BPF programs. Under a seccomp filter it never asks, as the
/// filter may kill it for that.
bool may_list_bpf_programs();

/// Ascending. An id is not soon used again.
std::vector<std::uint32_t> bpf_program_ids();

/// The functions of a program, named as in /proc/kallsyms. Empty if it has gone, or has no known address.
std::vector<proc::KernelCode> bpf_functions(std::uint32_t id);

}  // namespace PERFHIST_NAMESPACE::read
