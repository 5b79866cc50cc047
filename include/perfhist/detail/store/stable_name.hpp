// A function's name, less what a compiler or a runtime numbers afresh for each build or run.
#pragma once
#include <algorithm>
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

/// The length of the tail that `text` starts with, if it starts with one.
inline std::optional<std::size_t> tail_length(NameRule::Tail tail, std::string_view text) {
  constexpr std::string_view kWord = "0123456789abcdefABCDEFghijklmnopqrstuvwxyzGHIJKLMNOPQRSTUVWXYZ",
                             kDigits = kWord.substr(0, 10), kHex = kWord.substr(0, 22);
  // A run of `allowed` from `start` that is a whole word. Returns its end, or 0.
  const auto word_end = [&](std::size_t start, std::string_view allowed) -> std::size_t {
    const std::size_t end = std::min(text.find_first_not_of(kWord, start), text.size());
    return end > start && text.find_first_not_of(allowed, start) >= end ? end : 0;
  };
  std::size_t length = 0;
  switch (tail) {
    case NameRule::Tail::none: return 0;
    case NameRule::Tail::number: length = word_end(0, kDigits); break;
    case NameRule::Tail::hash: length = word_end(0, kHex); break;
    case NameRule::Tail::word: length = word_end(0, kWord); break;
    case NameRule::Tail::tier_sign: length = text.find_first_of("*~^+") == 0 ? 1 : 0; break;
    case NameRule::Tail::bracket:
      length =
          word_end(0, kWord) < text.size() && text[word_end(0, kWord)] == ']' ? word_end(0, kWord) + 1 : 0;
      break;
    case NameRule::Tail::class_id:
      // As in `$14/0x0000000800c03000`, `$14.1175962212` or `.0x00007f3c`.
      for (std::size_t end = 1; end != 0 && text.find_first_of("$./+", length) == length;
           length = std::max(length, end))
        end = text.substr(length + 1).starts_with("0x") ? word_end(length + 3, kHex)
                                                        : word_end(length + 1, kDigits);
      break;
  }
  return length > 0 ? std::optional(length) : std::nullopt;
}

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

/// OCaml ends a function's name in a number, as in `Demo.work_123`. This gives where that starts.
inline std::optional<std::size_t> ocaml_stamp_in(std::string_view name) {
  const std::size_t stamp = name.find_last_not_of("0123456789");
  if (stamp == name.npos || name[stamp] != '_' || stamp + 3 > name.size() || name[0] < 'A' || name[0] > 'Z')
    return std::nullopt;
  return name.find('.') != name.npos && name.find_first_of(" :(/") == name.npos ? std::optional(stamp)
                                                                                : std::nullopt;
}

/// Returns nothing if no rule changes the name.
inline std::optional<StableName> stable_name_of(std::string_view given) {
  std::optional<StableName> stable;
  for (const NameRule& rule : kNameRules) {
    const std::string_view name = stable ? stable->name : given;
    std::string rewritten, mark;
    std::size_t copied = 0;
    for (std::size_t at = name.find(rule.marker); at != std::string_view::npos;
         at = name.find(rule.marker, std::max(at + 1, copied))) {
      const std::size_t end = at + rule.marker.size();
      const std::optional<std::size_t> length = tail_length(rule.tail, name.substr(end));
      if (!length || (at == 0 ? !rule.keeps_marker : rule.tail == NameRule::Tail::tier_sign)) continue;
      const std::size_t kept = rule.keeps_marker ? end : at + (rule.tail == NameRule::Tail::bracket ? 1 : 0);
      rewritten += name.substr(copied, kept - copied);
      if (rule.tells_apart) mark += name.substr(at, end + *length - at);
      copied = end + *length;
    }
    if (copied > 0) stable = {rewritten.append(name.substr(copied)), stable ? stable->mark + mark : mark};
  }
  if (const std::optional<std::size_t> stamp = stable ? std::nullopt : ocaml_stamp_in(given))
    return StableName{std::string(given.substr(0, *stamp)), std::string(given.substr(*stamp))};
  return stable;
}

}  // namespace PERFHIST_NAMESPACE::detail
