#pragma once
#include <cstdint>
#include <string_view>

#include "write/base/output.hpp"

namespace PERFHIST_NAMESPACE::write {

/// Streams one JSON document, in ASCII. The caller keeps the brackets balanced. Each object in an array
/// starts a new line.
class Json {
 public:
  explicit Json(Output& out) : out_(out) {}

  /// Starts a member of an object; its value comes next.
  Json& key(std::string_view name);

  void begin_object();
  void end_object() { close('}'); }
  void begin_array() { open('['); }
  void end_array() { close(']'); }

  /// Bytes that are not UTF-8 become U+FFFD.
  void string(std::string_view text);
  void integer(std::int64_t value);
  /// `value` must be finite.
  void real(double value);
  /// Writes a hex string, because many JSON readers round numbers of over 53 bits.
  void address(std::uint64_t value);
  void boolean(bool value) { start_value() += value ? "true" : "false"; }
  void null() { start_value() += "null"; }

 private:
  enum class After { kOpening, kKey, kValue };

  std::string& start_value();
  void open(char bracket);
  void close(char bracket);

  Output& out_;
  After after_ = After::kKey;
};

}  // namespace PERFHIST_NAMESPACE::write
