// Every wait ends in the scheduler, so its innermost frame says nothing of what it is for.
#pragma once
#include <algorithm>
#include <array>
#include <span>
#include <string_view>

#include "perfhist/detail/evlist/evlist_state.hpp"
#include "perfhist/detail/store/thread_state.hpp"

namespace PERFHIST_NAMESPACE::detail {

inline bool is_runtime_library(std::string_view name) {
  constexpr std::array<std::string_view, 8> kStarts = {"libc.so",    "libc-",     "libc.musl", "ld-",
                                                       "libpthread", "libstdc++", "libc++",    "[vdso]"};
  return std::ranges::any_of(kStarts, [&](std::string_view start) { return name.starts_with(start); });
}

/// Where in a chain, leaf first, a wait is charged: to the program's own function that blocked, or to the
/// user code that was preempted. A chain that lacks those has it in the first frame outside the scheduler.
inline std::size_t place_of_wait(EvlistState& state, std::span<const LocationId> chain, ThreadState how) {
  const Tables& tables = state.store.tables();
  const auto first = [&](const auto& test) {
    return static_cast<std::size_t>(std::find_if(chain.begin(), chain.end(), test) - chain.begin());
  };
  const auto is_of_user = [&](LocationId id) {
    return tables.locations[id].mode() != Mode::kernel && !tables.is_inlined(id);
  };
  // Without frame pointers the frames above the C library are junk, which has no object.
  const std::size_t own = first([&](LocationId id) {
    return is_of_user(id) && !is_runtime_library(tables.dso_at(id).dso->name) &&
           (tables.locations[id].dso() != kUnknownDso || tables.locations[id].named() != kNoSource);
  });
  if (how == ThreadState::blocked && own < chain.size()) return own;
  if (const std::size_t user = first(is_of_user); user < chain.size()) return user;
  const std::size_t caller = first([&](LocationId id) {
    return tables.strings[state.resolver.resolve(id).function].find("sched") == std::string_view::npos;
  });
  return caller < chain.size() ? caller : 0;
}

}  // namespace PERFHIST_NAMESPACE::detail
