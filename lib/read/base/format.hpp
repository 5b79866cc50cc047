#pragma once
#include <optional>
#include <string>
#include <string_view>

#include "read/base/destination.hpp"
#include "read/base/input.hpp"

namespace PERFHIST_NAMESPACE::read {

struct Format {
  const char* name;
  bool (*recognizes)(std::string_view first_bytes);
  void (*read)(Input& input, Destination& destination);  ///< Throws `ReadError`.
  bool is_read_by_lines = false;
};

/// How many bytes a format is told from, unless the input is shorter.
inline constexpr std::size_t kHeadSize = std::size_t{64} * 1024;

extern const Format kPerfData, kGzip, kZstd, kGperftools, kOtlp, kPprof, kCpuProfile, kHeapText, kStackText,
    kPerfScript, kFolded;

/// If `head` starts a format that we know but do not read, this says so, and how to convert it.
const char* refusal_of(std::string_view head);

/// Null if it is none that we read.
const Format* find_format(std::string_view head);

/// Tells the format from the content, and reads it. Throws `ReadError`.
void read_input(Input& input, Destination& destination);

/// All of a file in gzip or zstd. Throws `ReadError`.
std::optional<std::string> unpack_if_compressed(Input& input);

Status read_path(const std::string& path, Destination& destination);

/// A path as messages show it.
inline std::string source_name(const std::string& path) { return path == "-" ? "standard input" : path; }

}  // namespace PERFHIST_NAMESPACE::read
