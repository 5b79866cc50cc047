#include "objects/base/runtime_names.hpp"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <array>

#include "syntax/text.hpp"

namespace PERFHIST_NAMESPACE::objects {
namespace {

/// Removes one type from the start of a JVM signature.
std::optional<std::string> take_java_type(std::string_view& signature) {
  constexpr std::string_view kLetters = "BCDFIJSZV";
  constexpr std::array kTypes = {"byte", "char",  "double",  "float", "int",
                                 "long", "short", "boolean", "void"};
  const std::size_t rank = signature.find_first_not_of('[');
  if (rank == signature.npos) return std::nullopt;
  const bool is_class = signature[rank] == 'L';
  const std::size_t end = is_class ? signature.find(';') : rank, letter = kLetters.find(signature[rank]);
  if (end == signature.npos || (!is_class && letter == kLetters.npos)) return std::nullopt;
  std::string type(is_class ? signature.substr(rank + 1, end - rank - 1) : kTypes[letter]);
  std::ranges::replace(type, '/', '.');
  for (std::size_t level = 0; level < rank; ++level) type += "[]";
  signature.remove_prefix(end + 1);
  return type;
}

}  // namespace

std::optional<std::string> ocaml_name(std::string_view name) {
  constexpr std::string_view kPrefix = "caml";
  if (!name.starts_with(kPrefix)) return std::nullopt;
  name.remove_prefix(kPrefix.size());
  if (name.empty() || !absl::ascii_isupper(static_cast<unsigned char>(name[0]))) return std::nullopt;
  std::string plain;
  while (!name.empty()) {
    const bool is_dot = name.starts_with("__");
    const auto escaped = name[0] == '$' && name.size() > 2
                             ? text::to_number<unsigned char>(name.substr(1, 2), 16)
                             : std::nullopt;
    plain += is_dot ? '.' : escaped ? static_cast<char>(*escaped) : name[0];
    name.remove_prefix(is_dot ? 2 : escaped ? 3 : 1);
  }
  return plain;
}

std::optional<std::string> java_name(std::string_view name) {
  std::optional<std::string> plain = name.starts_with('L') ? take_java_type(name) : std::nullopt;
  const std::size_t opening = name.find('(');
  if (!plain || opening == name.npos) return std::nullopt;
  plain->append(".").append(name.substr(0, opening + 1));
  for (name.remove_prefix(opening + 1); !name.starts_with(')');) {
    const std::optional<std::string> type = take_java_type(name);
    if (!type) return std::nullopt;
    plain->append(plain->back() == '(' ? "" : ", ").append(*type);
  }
  return *plain + ")";
}

}  // namespace PERFHIST_NAMESPACE::objects
