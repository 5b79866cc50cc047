// The one table of formats.
#pragma once
#include <span>
#include <string_view>

#include "perfhist/write.hpp"
#include "write/base/analysis.hpp"

namespace PERFHIST_NAMESPACE::write {

/// One profile, or for a diff several with the baseline first, and where to write them.
struct Job {
  std::span<const Profile> profiles;
  const WriteOptions& options;
  const Sink& sink;
};

struct VerdictJob;

/// What a format holds of a profile, which decides what must be kept for it.
enum class Content : std::uint8_t {
  stacks,   ///< Only its stacks.
  samples,  ///< Its stacks with their contexts.
  subject,  ///< What the report's options ask for.
  page,
};

/// Its functions throw `Failure`. One that is null is something that the format cannot hold.
struct Format {
  std::string_view name;
  Content content;
  void (*write_one)(const Job&);
  void (*write_diff)(const Job&);
  void (*write_verdict)(const VerdictJob&);
};

/// Throws if there is none of that name.
const Format& find_format(std::string_view name);

/// The same, and throws unless it can hold one profile, or with `is_diff` a diff.
const Format& format_of(const WriteOptions& options, bool is_diff);

void write_pprof(const Job& job);
void write_otlp(const Job& job);
void write_folded(const Job& job);
void write_text(const Job& job);
void write_summary(const Job& job);
void write_json(const Job& job);
void write_html(const Job& job);

void write_verdict_text(const VerdictJob& job);
void write_verdict_json(const VerdictJob& job);
void write_verdict_html(const VerdictJob& job);
void write_verdict_markdown(const VerdictJob& job);

/// Hands bytes to a host's sink, and throws if that says stop.
inline void hand_over(const Sink& sink, std::string_view bytes) {
  if (!sink) throw UsageError("the sink is empty");
  if (!bytes.empty() && !sink(bytes)) throw Failure(ErrorCode::canceled, "the write callback said stop");
}

}  // namespace PERFHIST_NAMESPACE::write
