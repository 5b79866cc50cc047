// The kinds of line that `perf script` prints. Each parser takes a trimmed line, and its result points into
// it.
#pragma once
#include <cstdint>
#include <optional>
#include <string_view>

#include "perfhist/namespace.hpp"

namespace PERFHIST_NAMESPACE::read::script {

/// `ADDRESS [SYMBOL[+0xOFFSET]] [(OBJECT)]`
struct FrameLine {
  std::uint64_t address = 0;
  std::string_view symbol;  ///< Empty if unknown.
  std::optional<std::uint64_t> offset;
  std::string_view dso;
  bool inlined = false;
};

/// `[COMM] [PID[/TID]] [[CPU]] [MISC] [DATE] [TIME:] [PERIOD] [EVENT:] REST`
struct HeaderLine {
  std::string_view comm;
  std::int32_t pid = -1;
  std::int32_t tid = -1;
  std::int32_t cpu = -1;
  std::optional<std::uint64_t> time;
  bool has_date = false;
  std::optional<std::int64_t> period;
  std::string_view event;
  std::string_view rest;           ///< The sample's own frame, a tracepoint's fields, or nothing.
  std::size_t indent_of_rest = 0;  ///< The blanks before it.
};

/// `FILE:LINE`, or `OBJECT[ADDRESS]` for none, which follows a frame.
struct SourceLine {
  std::string_view file;
  std::uint32_t line = 0;
  bool inlined = false;
};

std::optional<FrameLine> parse_frame(std::string_view line);
/// Gives nothing unless the line has a time, an event or a number.
std::optional<HeaderLine> parse_header(std::string_view line);
std::optional<SourceLine> parse_source(std::string_view line);

}  // namespace PERFHIST_NAMESPACE::read::script
