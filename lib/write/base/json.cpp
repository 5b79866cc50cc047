#include "write/base/json.hpp"

#include <nlohmann/json.hpp>

#include "write/base/number_text.hpp"
#include "write/base/printable.hpp"

namespace PERFHIST_NAMESPACE::write {

std::string& Json::start_value() {
  if (after_ == After::kValue) out_.text() += ',';
  after_ = After::kValue;
  return out_.text();
}

void Json::open(char bracket) {
  start_value() += bracket;
  after_ = After::kOpening;
}

void Json::close(char bracket) {
  out_.text() += bracket;
  after_ = After::kValue;
}

void Json::begin_object() {
  const bool in_array = after_ != After::kKey;
  start_value();
  if (in_array) out_.line();
  out_.text() += '{';
  after_ = After::kOpening;
}

Json& Json::key(std::string_view name) {
  string(name);
  out_.text() += ':';
  after_ = After::kKey;
  return *this;
}

void Json::string(std::string_view text) {
  std::string& out = start_value();
  if (is_plain_ascii(text) && text.find('"') == text.npos) {
    out += '"';
    append_escaped(out, text, '\\', "\\\\");
    out += '"';
  } else {
    out +=
        nlohmann::json(text).dump(-1, ' ', /*ensure_ascii=*/true, nlohmann::json::error_handler_t::replace);
  }
}

void Json::integer(std::int64_t value) { append_integer(start_value(), value); }

void Json::real(double value) {
  char digits[32];
  const char* end = std::to_chars(digits, std::end(digits), value).ptr;
  start_value().append(digits, static_cast<std::size_t>(end - digits));
}

void Json::address(std::uint64_t value) {
  append_unsigned(start_value().append("\"0x"), value, 0, 16);
  out_.text() += '"';
}

}  // namespace PERFHIST_NAMESPACE::write
