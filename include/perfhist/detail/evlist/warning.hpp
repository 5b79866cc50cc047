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
std::string text_of(const Warning& warning);

}  // namespace PERFHIST_NAMESPACE::detail

#ifndef PERFHIST_COMPILED
#include "perfhist/detail/evlist/warning.ipp"
#endif
