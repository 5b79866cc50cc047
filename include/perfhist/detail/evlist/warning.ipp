#pragma once
#include <string>

#include "perfhist/detail/base/compiled.hpp"
#include "perfhist/detail/evlist/advice.hpp"
#include "perfhist/detail/evlist/warning.hpp"

namespace PERFHIST_NAMESPACE::detail {

inline std::string cause_of(const Warning& warning) {
  using enum WarningKind;
  const std::string& subject = warning.subject;
  const std::string number = warning.is_running ? "some" : std::to_string(warning.number);
  const std::string stacks = subject + ": " + number +
                             (warning.is_running ? "" : " of " + std::to_string(warning.total)) + " stacks ";
  const std::string milliseconds = std::to_string((warning.number + 999'999) / 1'000'000) + " ms";
  const std::string for_how_long = ", so the state of threads is unknown for " +
                                   (warning.is_running ? "some time" : milliseconds + " in all");
  switch (warning.kind) {
    case from_host: break;
    case missing_file:
    case wrong_file:
    case unidentified_file:
    case unusable_file:
    case past_limit:
    case wrong_debug_file:
    case no_kernel_symbols:
    case hidden_kernel:
    case missing_jit_map:
    case jit_on_huge_pages:
    case wrong_jit_map:
    case missing_jitdump:
    case wrong_jitdump: return "no symbols from " + subject;
    case ambiguous_jit_map:
      return subject + ": it lists several functions at one address and has no times, so samples there are " +
             "named [ambiguous]";
    case bad_jit_line:
      return subject + ": line " + number + " is not `START SIZE NAME`; such lines are left out";
    case no_lines: return "no source lines or unwind rules from " + subject;
    case no_inlines: return "no inlined functions from " + subject;
    case bad_jitdump: return subject + "; code that was compiled later has no names";
    case no_source: return "no source from " + subject;
    case no_code: return "no assembly for " + subject + ": its code is in no file that was found";
    case no_assembly: return "no assembly for " + subject;
    case unmapped_samples: return "some samples are at addresses that no mapping covers";
    case estimates: return "the heap's figures are estimates, scaled up from sampled allocations";
    case too_many_warnings: return "there are more warnings, which are left out";
    case lost_samples: return subject + ": " + number + " samples were lost";
    case lost_records: return subject + ": " + number + " records were lost to full buffers";
    case throttled:
      return subject + ": the kernel throttled the sampling " + number + " times, so samples are missing";
    case ownerless_samples:
      return subject + ": " + number + " samples have an unknown event id and were left out";
    case hardware_trace: return subject + ": its hardware trace is not decoded";
    case trailing_text:
      return subject + ": the stream ends in text at byte " + number + ", such as perf's own messages";
    case short_stacks: return stacks + "are deeper than what was recorded of them";
    case no_unwind_rules: return stacks + "end in code with no unwind rules";
    case no_unwind_files: return stacks + "end in binaries that were not found";
    case foreign_stacks:
      return subject + ": only x86-64 and AArch64 stacks are unwound, so its user frames are missing";
    case switched_stacks:
      return stacks + "are cut where the code switched to another stack, as Go's runtime does";
    case junk_chains:
      return subject + ": " +
             (warning.is_running ? "many"
                                 : "about " + std::to_string(warning.number * 100 / warning.total) + "%") +
             " of the callchains have a caller that is not code, as happens with no frame pointers";
    case no_deferred_frames:
      return stacks +
             "lack their deferred user frames, as their threads did not return from the kernel in time";
    case untimed_code:
      return subject + ": a JIT used addresses again" + (warning.is_running ? "" : " " + number + " times") +
             ", and on this clock the functions there cannot be told apart, so they have no names";
    case untimed_waits:
      return subject + ": " + number + " off-CPU samples are sums with no time, so no time range has them";
    case damaged_header: return subject + "; that section is left out, and the samples are read";
    case trace_errors:
      return subject + ": the instruction trace has " + number + " errors, so samples are missing";
    case unclear_columns:
      return subject + ": in " + number + " samples a column cannot be told from the address or the name";
    case tiny_counts: return subject + ": " + number + " counts are under half a millionth and were left out";
    case unknown_states: return subject + ": records of switches are missing" + for_how_long;
    case may_be_paused: return subject + ": --control may have paused it where it is silent" + for_how_long;
    case other_cpus: return subject + ": threads may have run on the CPUs that it leaves out" + for_how_long;
    case unknown_ends:
      return subject + ": it does not tell when it began and ended, so wall time is only of the " +
             milliseconds + " from its first record to its last";
    case guessed_wakers:
      return "for " + milliseconds +
             " of the critical path the waker is a guess: a thread that exited just before the wait ended";
    case estimated_running: return subject + ": running time is an estimate from cycles";
    case negative_weights:
      return subject + ": the weight of " + number + " samples is negative or past 63 bits, and counts as 0";
    case only_waits:
      return subject + ": it has no samples of running threads, so wall time is only their waits";
    case unsampled_switches:
      return subject + ": only some switches were sampled, so many waits have no stack";
    case unclear_stack_order:
      return subject +
             ": an entry has two stacks and neither shows the kernel's entry, so the first is taken as " +
             "the inner one";
    case two_counts:
      return subject +
             ": each line has two counts, as in a differential file; the first was taken as part of a name";
  }
  return subject;
}

PERFHIST_FUNCTION Warning warning_of_jitdump(const Dso& dump, const Status& failure) {
  return {.kind = failure.code() == ErrorCode::io        ? WarningKind::missing_jitdump
                  : failure.code() == ErrorCode::invalid ? WarningKind::wrong_jitdump
                                                         : WarningKind::unusable_file,
          .subject = failure.message(),
          .object = SharedDso(dump)};
}

PERFHIST_FUNCTION std::string text_of(const Warning& warning, Audience audience) {
  const bool is_live =
      warning.is_live || (warning.object && (*warning.object)->identity.origin == Provenance::live);
  const char* remedy = advice_on(warning.kind).remedy_for(audience, is_live);
  return *remedy != '\0' ? cause_of(warning) + "; " + remedy : cause_of(warning);
}

PERFHIST_FUNCTION WarningInfo info_of(const Warning& warning) {
  WarningInfo info{.code = advice_on(warning.kind).code};
  if (warning.object) {
    info.path = (*warning.object)->path;
    info.build_id = (*warning.object)->build_id;
    info.pid = warning.object->latest_pid();
  } else if (warning.kind != WarningKind::trailing_text &&
             (warning.kind < WarningKind::unknown_states || warning.kind > WarningKind::unknown_ends)) {
    info.count = warning.number;
    info.total = warning.total;
  }
  return info;
}

}  // namespace PERFHIST_NAMESPACE::detail
