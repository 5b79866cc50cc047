#pragma once
#include <optional>
#include <string>
#include <string_view>

#include "read/base/cursor.hpp"

namespace PERFHIST_NAMESPACE::read::trace {

/// What the kernel's printk makes of the bytes that a pointer points to: an IP address, a socket address, a
/// MAC address, a UUID or hex digits. `kind` is what follows `%p`. Nothing if that is not known, or needs
/// more bytes.
std::optional<std::string> pointee_text(std::string_view kind, std::string_view bytes, bool swapped);

}  // namespace PERFHIST_NAMESPACE::read::trace
