// The frames that a heap profile is not about: nobody learns anything from `malloc` having allocated all.
#pragma once
#include <algorithm>
#include <cstddef>
#include <span>
#include <string_view>

#include "perfhist/detail/evlist/frame_role.hpp"
#include "perfhist/detail/evlist/resolver.hpp"

namespace PERFHIST_NAMESPACE::detail {

inline bool is_allocator_function(std::string_view name) {
  for (const std::string_view start :
       {"operator new(", "operator new[]", "_Znwm", "_Znam", "_Znwj", "_Znaj"}) {
    if (name.starts_with(start)) return true;
  }
  for (const std::string_view prefix : {"__GI_", "__libc_", "_rjem_", "je_", "tc_", "mi_", "__rustc::"}) {
    if (name.starts_with(prefix)) name.remove_prefix(prefix.size());
  }
  return is_one_of(
      name, {"malloc", "calloc", "realloc", "reallocarray", "aligned_alloc", "memalign", "posix_memalign",
             "valloc", "pvalloc", "mallocx", "rallocx", "operator new", "__rust_alloc", "__rust_alloc_zeroed",
             "__rust_realloc", "__rdl_alloc", "__rdl_alloc_zeroed", "__rdl_realloc"});
}

inline bool is_allocator_library(std::string_view name) {
  return name.starts_with("libjemalloc.") || name.starts_with("libtcmalloc") ||
         name.starts_with("libmimalloc");
}

/// Tests each location once.
class Allocators {
 public:
  Allocators(const Tables& tables, Resolver& resolver) : tables_(&tables), resolver_(&resolver) {}

  /// How many frames, from the leaf, are an allocator or were called by one.
  std::size_t count_in(std::span<const LocationId> frames) {
    const auto outermost =
        std::find_if(frames.rbegin(), frames.rend(), [&](LocationId id) { return has(id); });
    return static_cast<std::size_t>(frames.rend() - outermost);
  }

  bool has(LocationId id) {
    Verdict& verdict = verdicts_.extended_to(id, Verdict::untried);
    if (verdict == Verdict::untried) {
      const bool is_one = is_allocator_library(tables_->dso_at(id).dso->name) ||
                          is_allocator_function(tables_->strings[resolver_->resolve(id).function]);
      verdict = is_one ? Verdict::yes : Verdict::no;
    }
    return verdict == Verdict::yes;
  }

 private:
  enum class Verdict : std::uint8_t { untried, no, yes };

  const Tables* tables_;
  Resolver* resolver_;
  PagedVector<Verdict, LocationId> verdicts_;
};

}  // namespace PERFHIST_NAMESPACE::detail
