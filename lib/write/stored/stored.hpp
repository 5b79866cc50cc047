// What the formats of stored profiles share.
#pragma once
#include <span>
#include <string>

#include "write/format.hpp"
#include "write/stored/core.hpp"

namespace PERFHIST_NAMESPACE::write {

/// What a format writes, and where to.
struct StoredJob {
  WriterPort& port;
  std::span<const Evsel* const> evsels;
  const Sink& sink;
  const WriteOptions& options;
};

/// Output is handed on in pieces of about this size.
inline constexpr std::size_t kPieceSize = std::size_t{128} * 1024;

struct StoredFormat {
  bool holds_one_event;
  bool holds_addresses;
  void (*write)(const StoredJob&);
  bool holds_times = false;
};

/// Chooses the job's events and rows, and has `format` write them.
void write_stored(const Job& job, const StoredFormat& format);

}  // namespace PERFHIST_NAMESPACE::write
