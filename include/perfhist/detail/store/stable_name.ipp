#pragma once
#include <algorithm>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "perfhist/detail/base/compiled.hpp"
#include "perfhist/detail/store/script_name.hpp"
#include "perfhist/detail/store/stable_name.hpp"

namespace PERFHIST_NAMESPACE::detail {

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

/// OCaml ends a function's name in a number, as in `Demo.work_123`. This gives where that starts.
inline std::optional<std::size_t> ocaml_stamp_in(std::string_view name) {
  const std::size_t stamp = name.find_last_not_of("0123456789");
  if (stamp == name.npos || name[stamp] != '_' || stamp + 3 > name.size() || name[0] < 'A' || name[0] > 'Z')
    return std::nullopt;
  return name.find('.') != name.npos && name.find_first_of(" :(/") == name.npos ? std::optional(stamp)
                                                                                : std::nullopt;
}

PERFHIST_FUNCTION std::optional<StableName> stable_name_of(std::string_view given) {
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
  if (std::optional<StableName> of_script = stable_script_name(stable ? stable->name : given))
    return of_script;
  if (const std::optional<std::size_t> stamp = stable ? std::nullopt : ocaml_stamp_in(given))
    return StableName{std::string(given.substr(0, *stamp)), std::string(given.substr(*stamp))};
  return stable;
}

}  // namespace PERFHIST_NAMESPACE::detail
