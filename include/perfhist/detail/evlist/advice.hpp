// The code of each kind of warning, and what each of its readers can do about it.
#pragma once
#include "perfhist/detail/evlist/warning.hpp"

namespace PERFHIST_NAMESPACE::detail {

/// A remedy is empty if its reader can do nothing, and null if that of the line above it fits.
struct Advice {
  WarningCode code = WarningCode::other;
  const char* command = "";         ///< For a user of the command who has a recording.
  const char* host = nullptr;       ///< For a host that reads one.
  const char* live_host = nullptr;  ///< For a host that samples running processes.
  const char* top = nullptr;        ///< For a user of a live `top`. Null here stands for `live_host`.

  const char* remedy_for(Audience audience, bool is_live) const {
    const char* of_host = host != nullptr ? host : command;
    const char* of_live_host = live_host != nullptr ? live_host : of_host;
    if (audience == Audience::host) return is_live ? of_live_host : of_host;
    return !is_live ? command : top != nullptr ? top : of_live_host;
  }
};

inline Advice advice_on(WarningKind kind) {
  using enum WarningKind;
  using Code = WarningCode;
  constexpr const char* kIdentify =
      "add a mapping while its process runs, or give its `descriptor`, its `build_id`, or its `inode` and "
      "`time`";
  constexpr const char* kLongerLife = "deploy by renaming a new file, and not while its program starts";
  switch (kind) {
    case from_host: return {};
    case missing_file:
      return {Code::missing_file, "bring it along with `perf archive`, or use --symfs",
              "bring it along with `perf archive`, or set `symfs` or `fetch`", kIdentify, ""};
    case wrong_file:
      return {Code::wrong_file, "record again, or use --symfs with a copy of the recorded file",
              "record again, or set `symfs` to a folder with a copy of the recorded file", kIdentify,
              kLongerLife};
    case unidentified_file:
      return {Code::unidentified_file, "if you have the files that ran, name their root with --symfs",
              "if you have the files that ran, set `symfs` to their root", kIdentify, ""};
    case unusable_file: return {Code::unusable_file};
    case past_limit: return {Code::limit};
    case wrong_debug_file: return {Code::wrong_file, "put the debug file of this build there"};
    case no_kernel_symbols:
      return {Code::no_kernel_symbols, "name the kernel's symbols with --kallsyms or --vmlinux",
              "set `kallsyms` or `vmlinux`", "run as root or with kernel.kptr_restrict=0"};
    case hidden_kernel:
      return {Code::no_kernel_symbols,
              "record as root or with kernel.kptr_restrict=0, or give --kallsyms a copy from the same boot",
              "record as root or with kernel.kptr_restrict=0, or set `kallsyms` to a copy from the same boot",
              "run as root or with kernel.kptr_restrict=0"};
    case missing_jit_map:
      return {Code::missing_jit_file,
              "have the JIT write it or a jitdump, as `node --perf-basic-prof` and `java "
              "-XX:+DumpPerfMapAtExit` do",
              nullptr,
              "have the JIT write it or a jitdump, as `node --perf-basic-prof` and `jcmd PID "
              "Compiler.perfmap` do"};
    case jit_on_huge_pages:
      return {Code::missing_jit_file,
              "this code is on huge pages, so if a program moved itself there, record it from its start",
              nullptr,
              "this code is on huge pages, so if a program moved itself there, sample it from its start"};
    case wrong_jit_map:
      return {Code::wrong_jit_file, "put the map of the recorded process beside the recording", nullptr,
              "have the JIT write its own map"};
    case ambiguous_jit_map:
      return {Code::ambiguous_jit_code, "record with `perf record -k mono`, and have the JIT write a jitdump",
              nullptr, "have the JIT write a jitdump"};
    case missing_jitdump:
    case wrong_jitdump:
      return {kind == wrong_jitdump ? Code::wrong_jit_file : Code::missing_jit_file,
              "keep the jitdump there, or put it beside the recording", nullptr,
              "keep the jitdump there while its process runs"};
    case bad_jit_line:
    case bad_jitdump: return {Code::unusable_file};
    case no_lines:
    case no_inlines: return {Code::no_lines};
    case no_source:
      return {Code::no_source, "name its place with --source-dir or --prefix-map",
              "name its place in `source_dirs` or `prefix_maps`"};
    case no_code:
      return {Code::no_source, "a kernel needs --vmlinux, and a JIT a jitdump",
              "a kernel needs `vmlinux`, and a JIT a jitdump"};
    case no_assembly: return {Code::no_source};
    case unmapped_samples:
      return {Code::unmapped_samples, "",
              "add a process's mappings again when it loads code, and for kernel samples the kernel's",
              nullptr, ""};
    case too_many_warnings: return {Code::too_many_warnings};
    case lost_samples:
    case lost_records:
      return {Code::lost_samples, "record with a larger -m or a lower -F", nullptr,
              "read the stream sooner, or sample with larger buffers or less often", "use a lower -F"};
    case throttled:
      return {Code::lost_samples, "record with a lower -F", nullptr, "sample less often", "use a lower -F"};
    case ownerless_samples:
    case trace_errors: return {Code::lost_samples};
    case hardware_trace: return {Code::lost_samples, "`perf inject --itrace` turns that into samples"};
    case tiny_counts: return {Code::lost_samples, "use a smaller unit"};
    case short_stacks:
      return {Code::cut_stacks, "record with a larger --call-graph dwarf,SIZE", nullptr,
              "have more of each stack copied", "use a larger -g dwarf,SIZE"};
    case no_unwind_rules:
      return {Code::cut_stacks, "build it with -fasynchronous-unwind-tables or with frame pointers"};
    case no_unwind_files:
      return {Code::cut_stacks, "bring them along with `perf archive`, or use --symfs",
              "bring them along with `perf archive`, or set `symfs` or `fetch`", ""};
    case foreign_stacks:
      return {Code::cut_stacks, "record with --call-graph fp", nullptr, "sample with frame pointers"};
    case switched_stacks:
      return {Code::cut_stacks, "record with --call-graph fp, which can follow it", nullptr,
              "sample with frame pointers, which can follow it"};
    case junk_chains:
      return {Code::junk_stacks, "build with -fno-omit-frame-pointer, or record with --call-graph dwarf",
              nullptr, "build with -fno-omit-frame-pointer, or sample copies of the stack",
              "build with -fno-omit-frame-pointer, or use -g dwarf"};
    case no_deferred_frames: return {Code::cut_stacks};
    case untimed_code:
      return {Code::ambiguous_jit_code, "record with `perf record -k mono`", nullptr,
              "sample on CLOCK_MONOTONIC, as `perf record -k mono` does"};
    case untimed_waits: return {Code::unknown_time};
    case unknown_states:
      return {Code::unknown_time, "record with a larger -m", nullptr, "sample with larger buffers", ""};
    case may_be_paused: return {Code::unknown_time, "record without --control"};
    case guessed_wakers: return {Code::unknown_time, "record with -a"};
    case other_cpus: return {Code::unknown_time, "record without -C"};
    case unknown_ends:
      return {Code::unknown_time,
              "record for a fixed time with `-p PID sleep SECONDS`, and read the file where it was made"};
    case estimated_running: return {Code::unknown_time, "record with -e cpu-clock"};
    case only_waits: return {Code::unknown_time, "add -e cpu-clock"};
    case unsampled_switches: return {Code::unknown_time, "record with -e context-switches/period=1/"};
    case unclear_stack_order: return {Code::damaged_input, "put kstack before ustack"};
    case trailing_text: return {Code::damaged_input, "keep standard error out of it"};
    case unclear_columns: return {Code::damaged_input, "have `perf script` print ip, sym and dso"};
    case estimates: return {Code::estimates};
    case damaged_header:
    case negative_weights:
    case two_counts: return {Code::damaged_input};
  }
  return {};
}

}  // namespace PERFHIST_NAMESPACE::detail
