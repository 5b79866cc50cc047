#pragma once
#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "perfhist/detail/store/tables.hpp"
#include "perfhist/evlist_options.hpp"
#include "perfhist/status.hpp"
#include "perfhist/view.hpp"

namespace PERFHIST_NAMESPACE::detail {

/// What an evlist keeps of each sample.
class Retention {
 public:
  explicit Retention(const EvlistOptions& options)
      : kept_(~(options.drop | (options.time_quantum == 0 ? dimension::time : 0) |
                (options.distributions ? 0 : dimension::distributions) |
                (options.time_log ? 0 : dimension::time_log))),
        time_quantum_(options.time_quantum) {}

  EvlistOptions options() const {
    return {.drop = ~kept_, .time_quantum = time_quantum_, .distributions = keeps(dimension::distributions)};
  }
  std::uint32_t kept() const { return kept_; }
  bool keeps(std::uint32_t dimensions) const { return (kept_ & dimensions) == dimensions; }
  std::uint64_t time_quantum() const { return time_quantum_; }

  /// Fails unless `dimensions` are kept. `user` names who needs them, such as "the sort key 'cpu'".
  Status require(std::uint32_t dimensions, std::string_view user) const;

  ContextRecord kept_of(const ContextRecord& whole) const {
    ContextRecord kept{.mode = whole.mode, .is_debit = whole.is_debit, .is_overflow = whole.is_overflow};
    if (keeps(dimension::comm)) kept.comm = whole.comm;
    if (keeps(dimension::thread)) {
      kept.pid = whole.pid;
      kept.tid = whole.tid;
    }
    if (keeps(dimension::cpu)) kept.cpu = whole.cpu;
    if (keeps(dimension::time)) kept.time = whole.time - whole.time % time_quantum_;
    if (keeps(dimension::labels)) kept.labels = whole.labels;
    return kept;
  }

 private:
  std::uint32_t kept_;
  std::uint64_t time_quantum_;
};

}  // namespace PERFHIST_NAMESPACE::detail

#ifndef PERFHIST_COMPILED
#include "perfhist/detail/store/retention.ipp"
#endif
