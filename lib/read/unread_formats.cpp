// Formats that people bring and that we do not read.
#include "read/base/lines.hpp"

namespace PERFHIST_NAMESPACE::read {
namespace {

struct UnreadFormat {
  std::string_view start;
  std::string_view mark;  // It is somewhere in the head too.
  const char* refusal;
};

using namespace std::string_view_literals;

constexpr const char* kSpeedscope =
    "it is speedscope's JSON, which is not read; have the profiler write folded stacks or pprof";

constexpr UnreadFormat kUnreadFormats[] = {
    {"\x04\x22\x4d\x18", "", "it is compressed with LZ4; unpack it with `lz4 -dc FILE`"},
    {"\x02\x21\x4c\x18", "", "it is compressed with LZ4; unpack it with `lz4 -dc FILE`"},
    {"\xfd\x37zXZ", "", "it is compressed with xz; unpack it with `xz -dc FILE`"},
    {"BZh", "1AY&SY", "it is compressed with bzip2; unpack it with `bzip2 -dc FILE`"},
    {"FLR\0"sv, "",
     "it is a JFR recording; convert it with async-profiler's `jfrconv -o collapsed FILE OUT`"},
    {"{", "speedscope.app", kSpeedscope},
    {"{", "\"startValue\"", kSpeedscope},  // Its schema may come last.
    {"{", "\"resourceProfiles\"", "it is OTLP as JSON, which is not read; have its producer write protobuf"},
    {"\xff\xfe", "", "it is UTF-16 text; save it as UTF-8"},
    {"\xfe\xff", "", "it is UTF-16 text; save it as UTF-8"},
};

}  // namespace

const char* refusal_of(std::string_view head) {
  if (const std::string_view plain = head_as_text(head); !plain.empty())
    head = plain.substr(std::min(plain.find_first_not_of(" \t\r\n"), plain.size()));
  for (const UnreadFormat& format : kUnreadFormats) {
    if (head.starts_with(format.start) && head.find(format.mark) != head.npos) return format.refusal;
  }
  return nullptr;
}

}  // namespace PERFHIST_NAMESPACE::read
