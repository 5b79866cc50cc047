// The manglings that libiberty does not know. Each function gives nothing for a name of another kind.
#pragma once
#include <optional>
#include <string>
#include <string_view>

#include "perfhist/namespace.hpp"

namespace PERFHIST_NAMESPACE::objects {

/// `camlDemo__work_123` is `Demo.work_123`.
std::optional<std::string> ocaml_name(std::string_view name);

/// `Ljava/lang/String;charAt(I)C`, as a JVM's jitdump has it, is `java.lang.String.charAt(int)`.
std::optional<std::string> java_name(std::string_view name);

}  // namespace PERFHIST_NAMESPACE::objects
