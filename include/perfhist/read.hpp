#pragma once
// Part of perfhist::io, not of the header-only core.
#include <cstdint>
#include <functional>
#include <string>

#include "perfhist/evlist.hpp"
#include "perfhist/status.hpp"

namespace perfhist {

struct ReadOptions {
  /// Called often, with units of work done and in all; `total` is 0 if unknown. False cancels.
  std::function<bool(std::uint64_t done, std::uint64_t total)> progress;
};

/// Adds the samples of a profile. An event joins the evsel of its name and unit, or gets a new one. After a
/// failure, the samples that came before it are kept.
Status read_profile(Evlist& evlist, const std::string& path, const ReadOptions& options = {});

}  // namespace perfhist
