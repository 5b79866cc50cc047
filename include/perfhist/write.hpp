// Part of perfhist::io, not of the header-only core.
#pragma once
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "perfhist/evlist.hpp"
#include "perfhist/profile_info.hpp"
#include "perfhist/view.hpp"

namespace PERFHIST_NAMESPACE {

struct WriteOptions {
  /// `pprof`, which is gzipped, or `folded`.
  std::string format = "pprof";
  /// The name of the one event to write. Without it pprof has all, and folded text the default or first.
  std::optional<std::string> event = {};
  /// Only visible samples are written. Source lines are looked up unless frames go by function.
  ViewOptions view = {};

  // These are for pprof.
  ProfileInfo info = {};  ///< What it lacks comes from the files that were read, or else from the samples.
  /// Addresses and build ids but no names. A frame that has nothing but its name keeps it.
  bool addresses = false;
  bool plain_types = false;  ///< `_` for `-` and `:` in the names of types, as Pyroscope and Parca need.
};

/// Takes the next bytes of the output. False cancels.
using Sink = std::function<bool(std::string_view bytes)>;

/// Resolves symbols, which is a write to the evlist, so that the output needs no binaries.
Status write_profile(Evlist& evlist, const Sink& sink, const WriteOptions& options = {});

}  // namespace PERFHIST_NAMESPACE
