#pragma once
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

#include "perfhist/detail/base/compiled.hpp"
#include "perfhist/detail/store/retention.hpp"

namespace PERFHIST_NAMESPACE::detail {

PERFHIST_FUNCTION Status Retention::require(std::uint32_t dimensions, std::string_view user) const {
  static constexpr std::pair<std::uint32_t, const char*> kNames[] = {
      {dimension::comm, "commands"},
      {dimension::thread, "threads"},
      {dimension::cpu, "CPUs"},
      {dimension::labels, "labels"},
      {dimension::callchain, "callchains"},
      {dimension::time, "time (it has no time quantum)"},
      {dimension::branches, "branches"},
      {dimension::histories, "branch histories"},
      {dimension::blocks, "basic blocks"},
      {dimension::distributions, "distributions"},
      {dimension::time_log, "a time log"}};
  for (const auto& [bit, name] : kNames) {
    if ((dimensions & bit) != 0 && !keeps(bit)) {
      return {ErrorCode::not_kept,
              "the evlist does not keep " + (name + (", needed for " + std::string(user)))};
    }
  }
  return {};
}

}  // namespace PERFHIST_NAMESPACE::detail
