#pragma once
#include <cstdint>
#include <optional>
#include <vector>

#include "analysis/requests/functions.hpp"
#include "analysis/requests/tally.hpp"
#include "analysis/requests/thread_samples.hpp"

namespace PERFHIST_NAMESPACE::requests {

/// A function on the path of a row, with times for each request.
struct Place {
  std::uint32_t row = kNone, frame = 0;
  double time = 0;
};

struct FoundCause {
  Place place;  ///< Its time is what the slow ones take more.
  double usual_time = 0;
  std::uint64_t nr_requests = 0;
  std::optional<Place> waker = {};
  std::optional<Waker> ending = {};
  bool is_guess = false;
};

/// Gives each row to at most one cause, so that they can be summed. The largest is first.
std::vector<FoundCause> find_causes(const Tally& tally, const ThreadSamples& samples, Functions& functions);

}  // namespace PERFHIST_NAMESPACE::requests
