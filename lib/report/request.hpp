// The way into reports. They are built on the C ABI alone, as a host's own would be.
#pragma once
#include <perfhist/perfhist.h>

#include <functional>
#include <memory>
#include <string_view>
#include <vector>

#include "report/base/errors.hpp"

namespace PERFHIST_NAMESPACE::report {

/// A call of ph_evlist__write(), with each struct validated and at its full size.
struct Request {
  ph_write_opts opts{};
  ph_view_opts view{};
  std::vector<ph_filter> filters;
  std::vector<ph_dso_alias> aliases;
  ph_diff_opts diff{};  ///< All zeros if none was given.
  ph_annotation_opts annotation{}, baseline_annotation{};
  ph_timeline_opts timeline{};
  std::vector<ph_write_side> sides;  ///< Every profile, baselines first.
  std::size_t nr_baselines = 0;
  std::uint32_t kept = UINT32_MAX;  ///< The enum ph_dimension that no side drops.
  std::uint32_t max_threads = 1;
  std::function<void(std::string_view)> write, warn;
  /// Makes an empty evlist with the options and the cache of another. It outlives the request's Runs.
  std::function<ph_evlist*(const ph_evlist*)> new_evlist_like;
};

inline constexpr std::string_view kFormats[] = {"text", "json", "html", "markdown"};

/// Throws UsageError, Failure, or what the request's callbacks throw.
void write_report(const Request& request);

/// The runs of two builds, for a verdict. Its functions throw as `write_report` does.
class Runs {
 public:
  virtual ~Runs() = default;
  /// `kept` is the enum ph_dimension of the run's evlist.
  virtual void add(const ph_write_side& run, bool is_new, std::uint32_t kept) = 0;
  /// Takes the format, the criteria and the callbacks from `request`.
  virtual void write(const Request& request) = 0;
};

/// Takes the view and the event from `request`, and keeps what a page needs if that is its format.
std::unique_ptr<Runs> new_runs(const Request& request);

}  // namespace PERFHIST_NAMESPACE::report
