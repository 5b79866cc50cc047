// A function's name, less what a compiler, a runtime or a checkout changes for each build or run.
#pragma once
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "perfhist/namespace.hpp"

namespace PERFHIST_NAMESPACE::detail {

struct NameRule {
  enum class Tail : std::uint8_t { none, number, hash, word, class_id, tier_sign, bracket };

  std::string_view marker;  ///< It is followed by the tail, which is always dropped.
  Tail tail;
  bool keeps_marker = false;
  /// Several such functions of one name are different ones, and not copies of one.
  bool tells_apart = false;
};

inline constexpr NameRule kNameRules[] = {
    // Local functions, which LTO and -funique-internal-linkage-names give global names.
    {".llvm.", NameRule::Tail::number, false, true},
    {".lto_priv.", NameRule::Tail::number, false, true},
    {".__uniq.", NameRule::Tail::number, false, true},
    // Copies and pieces of one function.
    {".constprop.", NameRule::Tail::number},
    {".isra.", NameRule::Tail::number},
    {".part.", NameRule::Tail::number},
    {".specialized.", NameRule::Tail::number},
    {".cold", NameRule::Tail::class_id, true},
    {" [clone ]", NameRule::Tail::none},  // What is left of one of those, once it is demangled.
    // Classes that a JVM makes as it runs.
    {"$$Lambda", NameRule::Tail::class_id, true},
    {"LambdaForm$MH", NameRule::Tail::class_id, true},
    {"LambdaForm$DMH", NameRule::Tail::class_id, true},
    {"$Proxy", NameRule::Tail::number, true},
    {"jdk.proxy", NameRule::Tail::number, true},
    {"jdk/proxy", NameRule::Tail::number, true},
    {"GeneratedMethodAccessor", NameRule::Tail::number, true},
    {"GeneratedConstructorAccessor", NameRule::Tail::number, true},
    {"CGLIB$$", NameRule::Tail::hash, true},
    {"$HibernateProxy$", NameRule::Tail::word, true},
    {"$ByteBuddy$", NameRule::Tail::word, true},
    // The tiers of V8, of async-profiler and of .NET.
    {"JS:", NameRule::Tail::tier_sign, true},
    {"LazyCompile:", NameRule::Tail::tier_sign, true},
    {"Function:", NameRule::Tail::tier_sign, true},
    {"Script:", NameRule::Tail::tier_sign, true},
    {"Eval:", NameRule::Tail::tier_sign, true},
    {"_[j]", NameRule::Tail::none},
    {"_[i]", NameRule::Tail::none},
    {"_[0]", NameRule::Tail::none},
    {"_[1]", NameRule::Tail::none},
    {")[QuickJitted", NameRule::Tail::bracket},
    {")[MinOptJitted", NameRule::Tail::bracket},
    {")[Optimized", NameRule::Tail::bracket},
    {")[Instrumented", NameRule::Tail::bracket},
    {")[Tier", NameRule::Tail::bracket},
    {")[PreJIT", NameRule::Tail::bracket},
};

/// A function that was guessed is named by its object and offset, as in `gzip+0x4290`.
inline constexpr std::string_view kOffsetMark = "+0x";

/// What comes before such an offset, or nothing if the name ends otherwise.
inline std::string_view before_offset(std::string_view name) {
  const std::string_view head = name.substr(0, name.find_last_not_of("0123456789abcdef") + 1);
  return head.ends_with(kOffsetMark) ? head.substr(0, head.size() - kOffsetMark.size()) : std::string_view();
}

struct StableName {
  std::string name;
  std::string mark;  ///< What was dropped that tells the function from others of this name.
};

/// Returns nothing if no rule changes the name.
std::optional<StableName> stable_name_of(std::string_view given);

}  // namespace PERFHIST_NAMESPACE::detail

#ifndef PERFHIST_COMPILED
#include "perfhist/detail/store/stable_name.ipp"
#endif
