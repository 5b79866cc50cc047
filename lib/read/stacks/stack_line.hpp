// The lines of the stacks that bpftrace, bcc and DTrace print. Each parser takes a trimmed line, and its
// result points into it.
#pragma once
#include <cstdint>
#include <optional>
#include <string_view>

#include "perfhist/namespace.hpp"

namespace PERFHIST_NAMESPACE::read::stacks {

struct StackFrame {
  std::string_view function = {};  ///< Empty if there is only an address.
  std::string_view dso = {}, file = {};
  std::string_view build_id = {};  ///< If there is one, the address is an offset in that file.
  std::uint64_t address = 0, offset = 0;
  std::uint32_t line = 0;
  bool inlined = false;
};

/// `[ADDRESS] [MODULE`]FUNCTION[+OFFSET][@FILE:LINE] [(DSO)]`, and their like.
StackFrame parse_stack_frame(std::string_view line);

/// `[BUILD_ID] 0xNUMBER`, as bpftrace's `ustack(build_id)` prints it.
std::optional<StackFrame> parse_build_id_frame(std::string_view line);

/// Whether the function is where the kernel is entered, or where its threads start.
bool is_kernel_root(std::string_view function);

struct Task {
  std::string_view comm;
  std::int32_t id;
};

/// bcc's `- COMM (ID)`, or `COMM [ID]`.
std::optional<Task> parse_task(std::string_view line);

struct KeysAndValue {
  std::string_view keys;
  std::int64_t value;
};

/// DTrace's `[KEY...] NUMBER`, whose columns are padded.
std::optional<KeysAndValue> parse_keys_and_value(std::string_view line);

/// Whether the line starts one of bpftrace's entries, `@NAME[`.
bool starts_map_entry(std::string_view line);

}  // namespace PERFHIST_NAMESPACE::read::stacks
