// Profiles and reports as bytes. Part of perfhist::io, not of the header-only core.
#pragma once
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "perfhist/evlist.hpp"
#include "perfhist/profile_info.hpp"
#include "perfhist/report_options.hpp"
#include "perfhist/view.hpp"

namespace PERFHIST_NAMESPACE {

/// A format ignores the members that are not for it.
struct WriteOptions {
  /// A profile to store: `pprof`, which is gzipped, `otlp` or `folded`. A report: `text`, `json` or `html`.
  std::string format = "pprof";
  /// The name of the one event to write. Without it folded text has the default or first, and the rest all.
  std::optional<std::string> event = {};
  /// Only visible samples are written. Source lines are looked up unless frames go by function.
  ViewOptions view = {};

  // These are for pprof and OTLP.
  ProfileInfo info = {};  ///< What it lacks comes from the files that were read, or else from the samples.
  /// Addresses and build ids but no names. A frame that has nothing but its name keeps it.
  bool addresses = false;
  bool times = false;        ///< In OTLP, the time of each sample. It needs the time log.
  std::string service = {};  ///< OTLP's `service.name`. If it is empty, that is the program's name.

  ReportOptions report = {};
};

/// An evlist, with what a report says about it.
struct Profile {
  Evlist* evlist = nullptr;
  std::string name = "profile";
  std::optional<std::string> event = {};  ///< In place of the options' `event`.
  /// It lacks its end, so a verdict refuses it. An evlist that has read a truncated file knows that itself.
  bool is_truncated = false;
  /// The profile is only the samples and frames that this shows, so that one evlist can be both sides of a
  /// diff. The options' view then applies to that, and says how frames are named. A verdict refuses it.
  std::optional<ViewOptions> view = {};
};

/// Takes the next bytes of the output. False cancels.
using Sink = std::function<bool(std::string_view bytes)>;

/// Resolves symbols, which is a write to the evlist, so that the output needs no binaries.
Status write_profile(const Profile& profile, const Sink& sink, const WriteOptions& options = {});
inline Status write_profile(Evlist& evlist, const Sink& sink, const WriteOptions& options = {}) {
  return write_profile(Profile{&evlist}, sink, options);
}

/// Writes a report of how the other profiles differ from the first. Events pair by their names, unless
/// `event` chooses them.
Status write_diff(std::span<const Profile> profiles, const Sink& sink, const WriteOptions& options);

}  // namespace PERFHIST_NAMESPACE
