#pragma once
#include <cstdint>
#include <string_view>

#include "perfhist/sample.hpp"

namespace PERFHIST_NAMESPACE {

/// Code mapped into a process, as in /proc/PID/maps or perf's MMAP record.
struct Mapping {
  std::uint64_t start = 0;
  std::uint64_t end = 0;  ///< Exclusive.
  /// For `[kernel.kallsyms]SYMBOL`, the address of that symbol.
  std::uint64_t file_offset = 0;
  std::string_view path = {};
  std::string_view build_id = {};  ///< In hex, or empty.
  std::int32_t pid = 0;
  Mode mode = Mode::user;  ///< `kernel` for what all processes share.
  bool executable = true;
  /// As /proc/PID/maps or an MMAP2 record gives them, or 0. Without a build id, a file with another inode is
  /// never used for names.
  std::uint64_t device = 0;
  std::uint64_t inode = 0;
  int descriptor = -1;           ///< The mapped file, if the host has it open. It stays the host's to close.
  std::uint64_t generation = 0;  ///< Of the inode, as an MMAP2 record gives it, or 0.
  /// When it was made, in nanoseconds on CLOCK_MONOTONIC. With 0, it is no older than the symbolizer.
  std::uint64_t time = 0;
};

}  // namespace PERFHIST_NAMESPACE
