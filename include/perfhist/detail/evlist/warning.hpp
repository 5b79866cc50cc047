// What a user should know, as data, and the one place that words it.
#pragma once
#include <cstdint>
#include <optional>
#include <string>

#include "perfhist/detail/store/maps.hpp"
#include "perfhist/status.hpp"
#include "perfhist/warning.hpp"

namespace PERFHIST_NAMESPACE::detail {

enum class WarningKind : std::uint8_t {
  from_host,  ///< `subject` is a whole sentence from a host's own symbolizer.
  // About an object. Unless it says otherwise, `subject` is `PATH: cause`.
  missing_file,
  wrong_file,
  unidentified_file,
  unusable_file,
  past_limit,
  wrong_debug_file,
  no_kernel_symbols,
  hidden_kernel,
  missing_jit_map,
  jit_on_huge_pages,
  wrong_jit_map,
  ambiguous_jit_map,  ///< `subject` is the path.
  missing_jitdump,
  wrong_jitdump,
  bad_jit_line,  ///< At the line `number`.
  no_lines,
  no_inlines,  ///< `subject` is `PATH: cause; remedy`.
  bad_jitdump,
  // About an annotation.
  no_source,
  no_code,      ///< `subject` is the object's name.
  no_assembly,  ///< `subject` is `NAME: cause`.
  // About the evlist.
  unmapped_samples,
  estimates,
  too_many_warnings,
  // About a profile, whose name is `subject`. Most count samples in `number`.
  lost_samples,
  lost_records,
  throttled,  ///< `number` counts how often.
  ownerless_samples,
  hardware_trace,
  trailing_text,  ///< At the byte `number`.
  short_stacks,
  no_unwind_rules,
  no_unwind_files,
  foreign_stacks,
  switched_stacks,
  junk_chains,  ///< `number` and `total` are estimates.
  no_deferred_frames,
  untimed_code,  ///< `number` counts loads.
  untimed_waits,
  two_counts,
  damaged_header,  ///< `subject` goes on with the section and the cause.
  trace_errors,
  unclear_columns,
  tiny_counts,
  unknown_states,  ///< `number` is in nanoseconds, as for the next four.
  may_be_paused,
  other_cpus,
  guessed_wakers,
  unknown_ends,
  estimated_running,
  negative_weights,
  only_waits,
  unsampled_switches,
  unclear_stack_order,
};

struct Warning {
  WarningKind kind = WarningKind::from_host;
  std::string subject = {};
  std::uint64_t number = 0;
  std::uint64_t total = 0;               ///< What `number` is a part of.
  std::optional<SharedDso> object = {};  ///< The object that it is about, if any.
  std::uint64_t weight = 0;  ///< The period of the samples in `object`, once a snapshot has weighed it.
  bool is_live = false;      ///< It is about a live stream, so nothing can be recorded again.
  bool is_running = false;   ///< Its figures still change, so its text has none.
};

/// For a jitdump that could not be opened.
Warning warning_of_jitdump(const Dso& dump, const Status& failure);

/// A sentence with the cause and, after a semicolon, a remedy that its reader can use, if there is one.
std::string text_of(const Warning& warning, Audience audience);
WarningInfo info_of(const Warning& warning);

}  // namespace PERFHIST_NAMESPACE::detail

#ifndef PERFHIST_COMPILED
#include "perfhist/detail/evlist/warning.ipp"
#endif
