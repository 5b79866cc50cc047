#pragma once
#include <nlohmann/json.hpp>

#include "read/base/read_error.hpp"

namespace PERFHIST_NAMESPACE::read {

inline constexpr std::size_t kDeepestJson = 64;

[[noreturn]] inline void fail_as_too_deep() {
  fail(ErrorCode::limit, "its JSON is nested past the limit of 64");
}

[[noreturn]] inline void fail_as_bad_json(std::size_t position, const nlohmann::json::exception& error) {
  // The message ends in all of the last token, however long that is.
  const std::string_view message = error.what();
  if (message.find("unexpected end of input") != message.npos ||
      message.find("missing closing quote") != message.npos)
    fail(ErrorCode::truncated, "truncated: its JSON ends early, " + at_byte(position));
  const std::size_t start = message.find("] ") + 2;
  fail(ErrorCode::format, "damaged JSON: " + std::string(message.substr(start, 160)));
}

}  // namespace PERFHIST_NAMESPACE::read
