#pragma once
#include <perfhist/perfhist.h>

#include <cstddef>
#include <cstdint>
#include <ctime>
#include <memory>
#include <vector>

namespace bench {

using Stack = std::vector<std::uint64_t>;
using Evlist = std::unique_ptr<ph_evlist, decltype(&ph_evlist__delete)>;

/// Throws the library's last error, so that a failing call is never timed as a fast one.
void check(int status);

/// What malloc has handed out.
double heap_bytes();

template <class Work>
double cpu_seconds(const Work& work) {
  const std::clock_t start = std::clock();
  work();
  return static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
}

/// The samples of a made-up service, leaf first: 4,000 functions in 40 layers, skewed branching, stacks
/// about 25 deep. They are the same on every run and system.
const std::vector<Stack>& service_stacks();

/// Those of the file that $PERFHIST_STACKS names, as `perf script -F ip` prints them; or else the service's.
const std::vector<Stack>& recorded_stacks();

/// `count` different stacks of the same service.
std::vector<Stack> distinct_stacks(std::size_t count);

/// One of the service's addresses as a frame that comes with its name.
ph_frame named_frame(std::uint64_t address);

/// An evlist with one event and one mapping of all addresses.
struct Profile {
  explicit Profile(const ph_evlist_opts* opts = nullptr);
  Evlist evlist{nullptr, ph_evlist__delete};
  ph_evsel* evsel = nullptr;
};

/// The service's samples as named frames, so that views group by function with no binary to read.
Profile named_profile();

}  // namespace bench
