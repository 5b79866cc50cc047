// What a user should know, as data, and the one place that words it.
#pragma once
#include <cstdint>
#include <optional>
#include <string>

#include "perfhist/detail/store/maps.hpp"

namespace PERFHIST_NAMESPACE::detail {

enum class WarningKind : std::uint8_t {
  from_host,  ///< `subject` is a whole sentence from a host's own symbolizer.
  // About an object.
  missing_file,   ///< `subject` is `PATH: cause`.
  unusable_file,  ///< `subject` is `PATH: cause`, and no general remedy applies.
  bad_jit_line,   ///< At the line `number`.
  no_lines,       ///< `subject` is `PATH: cause`.
  no_inlines,     ///< `subject` is `PATH: cause; remedy`.
  bad_jitdump,    ///< `subject` is `PATH: cause`.
  // About the evlist.
  unmapped_samples,
  too_many_warnings,
  // About a profile, whose name is `subject`. Most count samples in `number`.
  lost_samples,
  lost_records,
  ownerless_samples,
  hardware_trace,
  trailing_text,  ///< At the byte `number`.
  short_stacks,
  no_unwind_rules,
  no_unwind_files,
  foreign_stacks,
  no_deferred_frames,
  untimed_code,  ///< `number` counts loads.
  untimed_waits,
  two_counts,
  damaged_header,  ///< `subject` goes on with the section and the cause.
  trace_errors,
  unclear_columns,
  tiny_counts,
  unknown_states,  ///< `number` is in nanoseconds.
  negative_weights,
};

struct Warning {
  WarningKind kind = WarningKind::from_host;
  std::string subject = {};
  std::uint64_t number = 0;
  std::uint64_t total = 0;               ///< What `number` is a part of.
  std::optional<SharedDso> object = {};  ///< The object that it is about, if any.
  std::uint64_t weight = 0;  ///< The period of the samples in `object`, once a snapshot has weighed it.
};

/// A sentence with the cause and, after a semicolon, the remedy.
inline std::string text_of(const Warning& warning) {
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
