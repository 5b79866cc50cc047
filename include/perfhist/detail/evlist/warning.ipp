#pragma once
#include <string>

#include "perfhist/detail/base/compiled.hpp"
#include "perfhist/detail/evlist/warning.hpp"

namespace PERFHIST_NAMESPACE::detail {

PERFHIST_FUNCTION std::string text_of(const Warning& warning) {
  const std::string &subject = warning.subject, number = std::to_string(warning.number);
  const std::string stacks = subject + ": " + number + " of " + std::to_string(warning.total) + " stacks ";
  constexpr const char* kLargerBuffers = "; record with a larger -m or a lower -F";
  switch (warning.kind) {
    case WarningKind::from_host: break;
    case WarningKind::missing_file:
      return "no symbols from " + subject + "; bring it along with `perf archive`, or use --symfs";
    case WarningKind::unusable_file: return "no symbols from " + subject;
    case WarningKind::bad_jit_line:
      return subject + ": line " + number + " is not `START SIZE NAME`; such lines are left out";
    case WarningKind::no_lines: return "no source lines or unwind rules from " + subject;
    case WarningKind::no_inlines: return "no inlined functions from " + subject;
    case WarningKind::bad_jitdump: return subject + "; code that was compiled later has no names";
    case WarningKind::unmapped_samples:
      return "some samples are at addresses that no mapping covers; add a process's mappings again when it "
             "loads code, and for kernel samples the kernel's";
    case WarningKind::too_many_warnings: return "there are more warnings, which are left out";
    case WarningKind::lost_samples: return subject + ": " + number + " samples were lost" + kLargerBuffers;
    case WarningKind::lost_records:
      return subject + ": " + number + " records were lost to full buffers" + kLargerBuffers;
    case WarningKind::ownerless_samples:
      return subject + ": " + number + " samples have an unknown event id and were left out";
    case WarningKind::hardware_trace:
      return subject + ": its hardware trace is not decoded; `perf inject --itrace` turns that into samples";
    case WarningKind::trailing_text:
      return subject + ": the stream ends in text at byte " + number +
             ", such as perf's own messages; keep standard error out of it";
    case WarningKind::short_stacks:
      return stacks +
             "are deeper than what was recorded of them; record with a larger --call-graph dwarf,SIZE";
    case WarningKind::no_unwind_rules:
      return stacks +
             "end in code with no unwind rules; build it with -fasynchronous-unwind-tables or with frame "
             "pointers";
    case WarningKind::no_unwind_files:
      return stacks +
             "end in binaries that were not found; bring them along with `perf archive`, or use --symfs";
    case WarningKind::foreign_stacks:
      return subject +
             ": only x86-64 and AArch64 stacks are unwound, so its user frames are missing; record "
             "with --call-graph fp";
    case WarningKind::switched_stacks:
      return stacks +
             "are cut where the code switched to another stack, as Go's runtime does; record with "
             "--call-graph fp, which can follow it";
    case WarningKind::junk_chains:
      return subject + ": about " + std::to_string(warning.number * 100 / warning.total) +
             "% of the callchains have a caller that is not code, as happens with no frame pointers; build "
             "with -fno-omit-frame-pointer, or record with --call-graph dwarf";
    case WarningKind::no_deferred_frames:
      return stacks +
             "lack their deferred user frames, as their threads did not return from the kernel in time";
    case WarningKind::untimed_code:
      return subject + ": a JIT used addresses again " + number +
             " times, and on this clock the functions "
             "there cannot be told apart, so they have no names; record with `perf record -k mono`";
    case WarningKind::untimed_waits:
      return subject + ": " + number + " off-CPU samples are sums with no time, so no time range has them";
    case WarningKind::damaged_header: return subject + "; that section is left out, and the samples are read";
    case WarningKind::trace_errors:
      return subject + ": the instruction trace has " + number + " errors, so samples are missing";
    case WarningKind::unclear_columns:
      return subject + ": in " + number +
             " samples a column cannot be told from the address or the name; "
             "have `perf script` print ip, sym and dso";
    case WarningKind::tiny_counts:
      return subject + ": " + number +
             " counts are under half a millionth and were left out; use a smaller unit";
    case WarningKind::unknown_states:
      return subject + ": records of switches are missing, so the state of threads is unknown for " +
             std::to_string((warning.number + 999'999) / 1'000'000) + " ms in all; record with a larger -m";
    case WarningKind::negative_weights:
      return subject + ": the weight of " + number + " samples is negative or past 63 bits, and counts as 0";
    case WarningKind::two_counts:
      return subject +
             ": each line has two counts, as in a differential file; the first was taken as part of a name";
  }
  return subject;
}

}  // namespace PERFHIST_NAMESPACE::detail
