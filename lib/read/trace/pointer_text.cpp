#include "read/trace/pointer_text.hpp"

#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>
#include <arpa/inet.h>

#include <algorithm>
#include <array>
#include <bit>

#include "read/base/core.hpp"

namespace PERFHIST_NAMESPACE::read::trace {
namespace {

bool has_letter(std::string_view kind, char letter) { return kind.find(letter, 1) != kind.npos; }

std::string hex_groups(std::string_view bytes, std::size_t group, std::string_view between) {
  std::string text;
  for (std::size_t at = 0; at < bytes.size(); at += group)
    text.append(at > 0 ? between : "").append(to_hex(bytes.substr(at, group)));
  return text;
}

std::string reversed(std::string_view bytes) { return {bytes.rbegin(), bytes.rend()}; }

std::string ipv4_text(std::string_view kind, std::string_view bytes, bool swapped) {
  const bool is_little_endian = swapped != (std::endian::native == std::endian::little);
  const bool is_reversed = has_letter(kind, 'l') || (has_letter(kind, 'h') && is_little_endian);
  std::string text;
  for (const char byte : is_reversed ? reversed(bytes) : std::string(bytes)) {
    absl::StrAppend(
        &text, text.empty() ? "" : ".",
        absl::Dec(static_cast<unsigned char>(byte), kind[0] == 'i' ? absl::kZeroPad3 : absl::kNoPad));
  }
  return text;
}

std::string ipv6_text(std::string_view kind, std::string_view bytes) {
  if (kind[0] == 'i' || !has_letter(kind, 'c')) return hex_groups(bytes, 2, kind[0] == 'I' ? ":" : "");
  std::array<char, INET6_ADDRSTRLEN> text{};
  return inet_ntop(AF_INET6, bytes.data(), text.data(), text.size());
}

// The family is in the machine's byte order, and the port in the network's.
std::optional<std::string> socket_text(std::string_view kind, std::string_view bytes, bool swapped) {
  constexpr std::uint16_t kIpv4 = 2, kIpv6 = 10;
  if (bytes.size() < 8 || has_letter(kind, 'f') || has_letter(kind, 's')) return std::nullopt;
  const std::uint16_t family = Cursor(bytes, swapped).u16();
  const std::uint16_t number = Cursor(bytes.substr(2), std::endian::native == std::endian::little).u16();
  const std::string port = has_letter(kind, 'p') ? absl::StrCat(":", number) : "";
  if (family == kIpv4) return ipv4_text(kind, bytes.substr(4, 4), swapped) + port;
  if (family != kIpv6 || bytes.size() < 24) return std::nullopt;
  const std::string address = ipv6_text(kind, bytes.substr(8, 16));
  return port.empty() ? address : "[" + address + "]" + port;
}

std::string uuid_text(std::string_view kind, std::string_view bytes) {
  const bool is_little_endian = has_letter(kind, 'l') || has_letter(kind, 'L');
  std::string text;
  for (std::size_t at = 0; const std::size_t size : {4U, 2U, 2U, 2U, 6U}) {
    const std::string_view part = bytes.substr(at, size);
    text.append(at > 0 ? "-" : "").append(is_little_endian && at < 8 ? to_hex(reversed(part)) : to_hex(part));
    at += size;
  }
  return has_letter(kind, 'B') || has_letter(kind, 'L') ? absl::AsciiStrToUpper(text) : text;
}

}  // namespace

std::optional<std::string> pointee_text(std::string_view kind, std::string_view bytes, bool swapped) {
  const auto is = [&](std::string_view start, std::size_t size) {
    return kind.starts_with(start) && bytes.size() >= size;
  };
  if (is("I4", 4) || is("i4", 4)) return ipv4_text(kind, bytes.substr(0, 4), swapped);
  if (is("I6", 16) || is("i6", 16)) return ipv6_text(kind, bytes.substr(0, 16));
  if (is("IS", 0) || is("iS", 0)) return socket_text(kind, bytes, swapped);
  if (is("U", 16)) return uuid_text(kind, bytes);
  if (is("M", 6) || is("m", 6)) {
    const std::string_view mac = bytes.substr(0, 6);
    return hex_groups(has_letter(kind, 'R') ? reversed(mac) : std::string(mac), 1,
                      kind[0] == 'm'          ? ""
                      : has_letter(kind, 'F') ? "-"
                                              : ":");
  }
  if (!is("h", 0)) return std::nullopt;
  return hex_groups(bytes, 1, kind == "hC" ? ":" : kind == "hD" ? "-" : kind == "hN" ? "" : " ");
}

}  // namespace PERFHIST_NAMESPACE::read::trace
